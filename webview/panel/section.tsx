import type { ComponentChildren } from 'preact';

export function Section({ title, about, children }: { title: string; about?: string; children: ComponentChildren }) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {about && <p class="muted">{about}</p>}
      </header>
      <div class="stack">{children}</div>
    </section>
  );
}
