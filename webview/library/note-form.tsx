import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { STATEMENT_KINDS, type NoteKind } from '../../sidecar/protocol/kinds';
import type { Note } from '../../sidecar/protocol/notes';
import type { Target } from '../../sidecar/protocol/method-schema';
import { request } from '../extension-api';
import { useAction } from '../hooks';
import { Button, Select } from '../components/controls';
import { Callout, Problem } from '../components/status-messages';
import { capitalise } from '../shared/labels';

const KIND_OPTIONS = STATEMENT_KINDS.map((kind) => [kind, capitalise(kind)] as const);

export function NoteForm({ note, target, onClose }: { note: Note; target: Target; onClose: () => void }) {
  const [original] = useState(note);
  // A description that only repeats the start of the text is left empty, so that it is derived again on saving.
  const derived = note.body.replace(/\s+/g, ' ').startsWith(note.description.replace(/…$/, ''));
  const [draft, setDraft] = useState({
    body: note.body,
    description: derived ? '' : note.description,
    kind: note.kind,
  });
  const { perform, busy, failure } = useAction();
  const text = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => text.current?.focus(), []);

  const save = () => perform(() => request('notes/remember', { target, name: note.name, ...draft }).then(onClose));
  return (
    <div
      class="note-form"
      onKeyDown={({ key, ctrlKey, metaKey }) => {
        if (key === 'Enter' && (ctrlKey || metaKey)) save();
      }}
    >
      {note.version !== original.version && !busy && (
        <Callout>This note has changed since you began. If you save, that change stays among its versions.</Callout>
      )}
      <label class="field">
        <span>Text</span>
        <textarea
          ref={text}
          value={draft.body}
          onInput={({ currentTarget }) => setDraft({ ...draft, body: currentTarget.value })}
        />
      </label>
      <label class="field">
        <span>Description</span>
        <input
          type="text"
          placeholder="The first sentence"
          value={draft.description}
          onInput={({ currentTarget }) => setDraft({ ...draft, description: currentTarget.value })}
        />
      </label>
      {note.kind !== 'episode' && (
        <label class="field">
          <span>Kind</span>
          <Select<NoteKind>
            label="Kind"
            value={draft.kind}
            options={KIND_OPTIONS}
            onChange={(kind) => setDraft({ ...draft, kind })}
          />
        </label>
      )}
      <p class="muted">Once saved it is your own note, which the walker never overwrites.</p>
      <Problem failure={failure} />
      <div class="row">
        <Button look="primary" disabled={busy} onPress={save}>
          Save
        </Button>
        <Button onPress={onClose}>Cancel</Button>
      </div>
    </div>
  );
}
