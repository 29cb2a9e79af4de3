import type { ComponentChildren } from 'preact';
import type { Attention } from '../../sidecar/protocol/sidecar';
import { run } from '../editor';
import { advise } from '../shared/fixes';
import { Button, Icon } from './controls';

export function Loading() {
  return <div class="loading" role="progressbar" aria-label="Loading" />;
}

/** What a view says in place of its content, laid out like the editor's own welcome views. */
export function Empty({ children }: { children: ComponentChildren }) {
  return <div class="empty">{children}</div>;
}

export function Callout({
  tone = 'warning',
  children,
}: {
  tone?: 'info' | 'warning' | 'error';
  children: ComponentChildren;
}) {
  return (
    <div class={`callout ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div>{children}</div>
    </div>
  );
}

/** A failure, with the button that fixes it where there is one. Nothing when there is no failure. */
export function Problem({ failure, tone = 'error' }: { failure: Attention | undefined; tone?: 'warning' | 'error' }) {
  if (!failure) return null;
  const { message, fix } = advise(failure);
  const leadsHere = fix?.command === 'waymark.openPanel' && document.body.dataset.view === 'panel';
  return (
    <Callout tone={tone}>
      {message}{' '}
      {fix && !leadsHere && (
        <Button look="link" onPress={() => run(fix.command, fix.argument)}>
          {fix.label}
        </Button>
      )}
    </Callout>
  );
}
