import type { Scope } from '../../sidecar/protocol/method-schema';
import type { Footprint } from '../../sidecar/protocol/walks';
import { run } from '../extension-api';
import { useProject } from '../hooks';
import { Button, Icon } from './controls';

const EFFECTS = [
  ['created', 'add', 'new'],
  ['updated', 'edit', 'updated'],
  ['protected', 'shield', 'own carve, kept'],
] as const;

export function NoteLink({ name, scope = 'project' }: { name: string; scope?: Scope }) {
  const { cwd } = useProject().target;
  return (
    <Button look="link" onPress={() => run('waymark.showNote', { name, scope, cwd })}>
      {name}
    </Button>
  );
}

/** The notes that a walk touched. They are links unless they belong to another project. */
export function FootprintNames({ footprint, linked = true }: { footprint: Footprint; linked?: boolean }) {
  return (
    <ul class="names">
      {EFFECTS.flatMap(([effect, icon, label]) =>
        footprint[effect].map((name) => (
          <li key={`${effect} ${name}`} class={effect}>
            <Icon name={icon} />
            <span>
              {linked ? <NoteLink name={name} /> : name} <span class="muted">{label}</span>
            </span>
          </li>
        )),
      )}
    </ul>
  );
}
