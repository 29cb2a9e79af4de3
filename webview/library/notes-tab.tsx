import { useEffect, useMemo, useState } from 'preact/hooks';
import { AUTHORS, STATEMENT_KINDS } from '../../sidecar/protocol/kinds';
import { formatCount, plural } from '../../sidecar/wording/format';
import { run } from '../extension-api';
import { useProject, useQuery } from '../hooks';
import { Button, IconButton, Select } from '../components/controls';
import { SearchBox } from '../components/search-box';
import { Empty, Problem } from '../components/status-messages';
import { AUTHOR_NAMES, capitalise } from '../shared/labels';
import { keyOf, matchNotes, SEARCH_HITS } from '../shared/search';
import { filterNotes, NO_FILTERS, SHOW_FILTERS, type Filters } from './filters';
import { actOn, NoteActions } from './note-actions';
import { NoteList } from './note-list';
import { EMPTY_SELECTION } from './selection';
import type { TabProps } from './tab';

const SHOW_OPTIONS = (Object.keys(SHOW_FILTERS) as Filters['show'][]).map(
  (show) => [show, SHOW_FILTERS[show][0]] as const,
);
const KIND_OPTIONS = [['', 'Kind'] as const, ...STATEMENT_KINDS.map((kind) => [kind, capitalise(kind)] as const)];
const AUTHOR_OPTIONS = [['', 'Author'] as const, ...AUTHORS.map((author) => [author, AUTHOR_NAMES[author]] as const)];
const TEAMMATES = ['teammate', 'Teammates'] as const;

/** The notes, with a search, filters and actions on a selection. */
export function NotesTab({ notes, destination, open, focusList }: TabProps) {
  const { target, status } = useProject();
  const [query, setQuery] = useState('');
  const [filters, setFilters] = useState(NO_FILTERS);
  const [selection, setSelection] = useState(EMPTY_SELECTION);

  const search = useQuery(
    'recall/search',
    query.trim() ? { target, queries: [query], limit: SEARCH_HITS, retriever: 'bm25' } : undefined,
  );
  const shown = useMemo(
    () => matchNotes(filterNotes(notes, filters), query, search.data?.results[0]?.hits ?? []),
    [notes, filters, query, search.data],
  );
  // An action never reaches a note that a search or a filter has hidden.
  const selected = useMemo(() => shown.filter((note) => selection.keys.has(keyOf(note))), [shown, selection.keys]);

  const inactiveMatches = useMemo(() => {
    const hidesThem = query.trim() !== '' && filters.show === 'active';
    return hidesThem ? matchNotes(filterNotes(notes, { ...filters, show: 'inactive' }), query, []).length : 0;
  }, [notes, filters, query]);
  const suggested = useMemo(() => notes.filter((note) => note.suggested).length, [notes]);
  const hasTeam = filters.author === 'teammate' || notes.some(({ sharedBy }) => sharedBy !== undefined);

  function narrow(next: Filters) {
    setFilters(next);
    setQuery('');
  }
  useEffect(() => {
    if (destination && 'show' in destination) narrow({ ...NO_FILTERS, show: destination.show });
  }, [destination]);

  const unselect = () => {
    setSelection({ ...selection, keys: EMPTY_SELECTION.keys });
    focusList();
  };

  return (
    <>
      <Problem failure={search.failure} />
      {notes.length === 0 ? (
        <Empty>
          <p>No notes yet. They come from your conversations, or you can write one.</p>
          {status.on && status.owed > 0 && (
            <Button look="primary" onPress={() => run('waymark.openPanel')}>
              Ingest {plural(status.owed, 'conversation')}…
            </Button>
          )}
          <Button onPress={() => run('waymark.remember')}>Remember Something…</Button>
        </Empty>
      ) : (
        <>
          <div class="filters" role="search">
            <SearchBox label="Search notes" value={query} onChange={setQuery} onLeave={focusList} />
            <Select
              label="Show"
              value={filters.show}
              options={SHOW_OPTIONS}
              onChange={(show) => setFilters({ ...filters, show })}
            />
            <Select
              label="Kind"
              value={filters.kind}
              options={KIND_OPTIONS}
              onChange={(kind) => setFilters({ ...filters, kind })}
            />
            <Select<Filters['author']>
              label="Author"
              value={filters.author}
              options={hasTeam ? [...AUTHOR_OPTIONS, TEAMMATES] : AUTHOR_OPTIONS}
              onChange={(author) => setFilters({ ...filters, author })}
            />
          </div>
          {shown.length > 0 ? (
            <NoteList
              notes={shown}
              resetKey={JSON.stringify([query, filters])}
              selection={selection}
              onSelect={setSelection}
              onOpen={open}
              onDelete={(note) =>
                void actOn('waymark.forgetNotes', selected.length > 0 ? selected : [note], target.cwd)
              }
            />
          ) : (
            <Empty>
              <p>
                No note matches.{' '}
                <Button look="link" onPress={() => narrow(NO_FILTERS)}>
                  Clear the search and filters
                </Button>
              </p>
            </Empty>
          )}
          <div class="toolbar foot">
            <span role="status">
              {selected.length > 0 ? `${formatCount(selected.length)} selected` : plural(shown.length, 'note')}
            </span>
            {selected.length === 0 && inactiveMatches > 0 && (
              <Button look="link" onPress={() => setFilters({ ...filters, show: 'all' })}>
                {formatCount(inactiveMatches)} no longer recalled
              </Button>
            )}
            {selected.length === 0 && inactiveMatches === 0 && suggested > 0 && filters.show !== 'suggested' && (
              <Button look="link" onPress={() => run('waymark.showSuggestions')}>
                Review {plural(suggested, 'suggestion')}
              </Button>
            )}
            {selected.length > 0 && (
              <>
                <NoteActions notes={selected} cwd={target.cwd} onDone={unselect} />
                <IconButton icon="close" label="Clear Selection" onPress={unselect} />
              </>
            )}
          </div>
        </>
      )}
    </>
  );
}
