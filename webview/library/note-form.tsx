import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { STATEMENT_KINDS, type NoteKind } from '../../sidecar/protocol/kinds';
import type { Note } from '../../sidecar/protocol/notes';
import { request } from '../extension-api';
import { useAction } from '../hooks';
import { Button, Select } from '../components/controls';
import { Callout, Problem } from '../components/status-messages';
import { capitalise } from '../shared/labels';
import type { NoteRef } from '../shared/messages';
import { noteDrafts, type UnsavedNote } from './drafts';

const KIND_OPTIONS = STATEMENT_KINDS.map((kind) => [kind, capitalise(kind)] as const);

function fieldsOf({ body, description, kind }: Note): UnsavedNote['fields'] {
  // A description that only repeats the start of the text is left empty, so that it is derived again on saving.
  const derived = body.replace(/\s+/g, ' ').startsWith(description.replace(/…$/, ''));
  return { body, description: derived ? '' : description, kind };
}

/** What is typed stays as the note's draft until it is saved or cancelled. */
export function NoteForm({ note, where, onClose }: { note: Note; where: NoteRef; onClose: () => void }) {
  const [original] = useState(noteDrafts.get(where)?.original ?? note);
  const [draft, setFields] = useState(noteDrafts.get(where)?.fields ?? fieldsOf(note));
  const { perform, busy, failure } = useAction();
  const text = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => text.current?.focus(), []);

  function setDraft(fields: UnsavedNote['fields']) {
    setFields(fields);
    const unchanged = JSON.stringify(fields) === JSON.stringify(fieldsOf(original));
    noteDrafts.set(where, unchanged ? undefined : { where, original, fields });
  }
  function close() {
    noteDrafts.set(where, undefined);
    onClose();
  }
  const target = { cwd: where.cwd, scope: where.scope };
  const save = () => perform(() => request('notes/remember', { target, name: note.name, ...draft }).then(close));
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
        <Button onPress={close}>Cancel</Button>
      </div>
    </div>
  );
}
