import { describeApplies } from '../../sidecar/wording/applies';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { NoteRecord, Version } from '../../sidecar/protocol/notes';
import { formatDay, formatMoment } from '../dates';
import { run } from '../extension-api';
import { useQuery } from '../hooks';
import { Button, Icon, IconButton } from '../components/controls';
import { Callout, Empty, Loading, Problem } from '../components/status-messages';
import type { NoteRef, ViewCommand } from '../shared/messages';
import { AUTHOR_NAMES, capitalise, staleWarning, KIND_ICONS } from '../shared/labels';
import { noteDrafts } from './drafts';
import { EpisodeAccount } from './episode-account';
import { NoteActions } from './note-actions';
import { NoteForm } from './note-form';
import { UnsavedEdits } from './unsaved-edits';

interface PageProps {
  note: NoteRef;
  edit?: boolean;
  /** Whether every conversation starts with it. */
  standing?: boolean;
  onOpen: (note: NoteRef) => void;
  onClose: () => void;
}

export function NotePage({ note: ref, edit = false, standing, onOpen, onClose }: PageProps) {
  const { name, ...target } = ref;
  const { data, failure } = useQuery('notes/show', { target, name });
  const [editing, setEditing] = useState(edit || noteDrafts.get(ref) !== undefined);
  const page = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!editing) page.current?.focus();
  }, [editing]);

  const gone = failure?.code === 'not-found';
  const note = gone ? undefined : data;
  const isEpisode = note?.kind === 'episode';
  const isOwn = note?.sharedBy === undefined;
  // The edit of a note that has gone meanwhile can still be saved, as a new note.
  const edited = editing && isOwn ? (note ?? (gone ? noteDrafts.get(ref)?.original : undefined)) : undefined;
  const without: ViewCommand[] = [
    ...(isEpisode ? (['waymark.pinNotes', 'waymark.moveToUserScope'] as const) : []),
    'waymark.acceptSuggestions',
    ...(note?.canUndo ? [] : ['waymark.undoNotes' as const]),
  ];
  return (
    <article
      ref={page}
      class="note-page"
      tabIndex={-1}
      aria-label={name}
      onKeyDown={({ key }) => {
        if (key === 'Escape' && !edited) onClose();
      }}
    >
      <div class="toolbar">
        <IconButton icon="arrow-left" label={isEpisode ? 'Back to Episodes' : 'Back to Notes'} onPress={onClose} />
        <span />
        {note && isOwn && !editing && (
          <>
            <IconButton icon="edit" label="Edit" onPress={() => setEditing(true)} />
            <NoteActions
              notes={[{ ...note, scope: ref.scope, suggested: false }]}
              cwd={ref.cwd}
              without={without}
              onDone={(command) =>
                (command === 'waymark.forgetNotes' || command === 'waymark.moveToUserScope') && onClose()
              }
            />
          </>
        )}
      </div>
      <div class="note-content">
        <UnsavedEdits except={ref} onOpen={onOpen} />
        <h1>{isEpisode ? note.description : (note?.name ?? name)}</h1>
        {gone ? (
          <Empty>
            <p>There is no such note. It may have been forgotten.{edited && ' Saving your edit makes it anew.'}</p>
          </Empty>
        ) : (
          <Problem failure={failure} />
        )}
        {!note && !failure && <Loading />}
        {edited ? (
          <NoteForm note={edited} where={ref} onClose={() => setEditing(false)} />
        ) : (
          note && <NoteDetails note={note} where={ref} standing={standing} />
        )}
      </div>
    </article>
  );
}

function NoteDetails({ note, where, standing }: { note: NoteRecord; where: NoteRef; standing?: boolean }) {
  const isEpisode = note.kind === 'episode';
  const suggestion = note.versions.find(({ id }) => id === note.suggestion);
  return (
    <>
      <p class="facts muted">
        <span>
          <Icon name={KIND_ICONS[note.kind]} /> {capitalise(note.kind)}
        </span>
        <span title={formatMoment(note.date)}>
          {note.sharedBy === undefined ? AUTHOR_NAMES[note.author] : `Shared by ${note.sharedBy}`},{' '}
          {formatDay(note.date)}
        </span>
        {where.scope === 'user' && (
          <span>
            <Icon name="account" /> User scope
          </span>
        )}
        {note.pinned && (
          <span>
            <Icon name="pinned" /> Pinned
          </span>
        )}
        {standing && (
          <span>
            <Icon name="flag" /> Every conversation starts with this
          </span>
        )}
      </p>
      {note.state !== 'active' && (
        <Callout tone="info">
          <p>
            This note is {note.state}, so it is not recalled. {note.reason && `Reason: ${note.reason}`}
          </p>
          <div class="row">
            <Button onPress={() => run('waymark.restoreNotes', where)}>Restore</Button>
          </div>
        </Callout>
      )}
      {note.stale && !isEpisode && <Callout>{staleWarning(note.stale)}</Callout>}
      {note.unmerged && <Callout tone="info">This is from the branch {note.branch}, which is not merged here.</Callout>}
      {isEpisode ? <EpisodeAccount note={note} cwd={where.cwd} /> : <p class="text">{note.body}</p>}
      {note.sharedBy !== undefined && <p class="muted">It is recalled here, and only {note.sharedBy} can change it.</p>}
      {suggestion && (
        <Callout tone={note.disputed ? 'warning' : 'info'}>
          <strong>{note.disputed ? 'A conversation disputes this' : 'The walker suggests'}</strong>
          <p class="text">{suggestion.body}</p>
          <div class="row">
            <Button look="primary" onPress={() => run('waymark.acceptSuggestions', where)}>
              Accept
            </Button>
            <Button onPress={() => run('waymark.dismissSuggestions', where)}>Dismiss</Button>
          </div>
        </Callout>
      )}
      {note.applies && (
        <section>
          <h2>Applies</h2>
          <p>{describeApplies(note.applies)}</p>
        </section>
      )}
      {note.files.length > 0 && !isEpisode && (
        <section>
          <h2>Rests on</h2>
          <ul class="names">
            {note.files.map((file) => (
              <li key={file}>
                <Icon name="file" />
                <span>{file}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
      {note.sources.length > 0 && !isEpisode && (
        <section>
          <h2>Came from</h2>
          <ul class="names">
            {note.sources.map(({ conversation }, index) => (
              <li key={index}>
                <Icon name="comment-discussion" />
                <Button look="link" onPress={() => run('waymark.showSource', { ...where, conversation })}>
                  {index === 0 ? 'Go to the turn' : 'Go to an earlier turn'}
                </Button>
              </li>
            ))}
          </ul>
        </section>
      )}
      {note.versions.length > 1 && (
        <section>
          <h2>Versions</h2>
          <ol class="versions">
            {note.versions.toReversed().map((version) => (
              <VersionItem key={version.id} {...{ version, note }} />
            ))}
          </ol>
        </section>
      )}
    </>
  );
}

function VersionItem({ version, note }: { version: Version; note: NoteRecord }) {
  const marks = [
    version.id === note.version && 'current',
    version.id === note.suggestion && 'suggested',
    version.restores && 'an undo or a redo',
    version.state !== 'active' && version.state,
  ];
  return (
    <li class={version.id === note.version ? 'current' : undefined}>
      <div class="muted" title={formatMoment(version.date)}>
        {[`${note.sharedBy ?? AUTHOR_NAMES[version.author]}, ${formatDay(version.date)}`, ...marks]
          .filter(Boolean)
          .join(' · ')}
      </div>
      <p class="text">{version.body}</p>
    </li>
  );
}
