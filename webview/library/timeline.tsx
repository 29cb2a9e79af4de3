import './timeline.css';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { isDeadEnd, parseEpisode, type Episode } from '../../sidecar/text/episode-text';
import { plural } from '../../sidecar/wording/format';
import { formatDay, formatMoment } from '../dates';
import { run } from '../extension-api';
import { useProject, useQuery } from '../hooks';
import { Button, Icon, IconButton, Select } from '../components/controls';
import { SearchBox } from '../components/search-box';
import { Empty, Problem } from '../components/status-messages';
import { VirtualList } from '../components/virtual-list';
import { useVirtualRows } from '../components/virtual-rows';
import { describeOutcome, OUTCOME_ICONS } from '../shared/labels';
import { keyOf, matchNotes, SEARCH_HITS } from '../shared/search';
import { actOn } from './note-actions';
import type { TabProps } from './tab';
import type { ListedNote } from './use-notes';

const ROW_PX = 60;

type Entry = ListedNote & Partial<Pick<Episode, 'outcome' | 'files' | 'left'>>;

const active = ({ state }: Entry) => state === 'active';
const FILTERS = {
  'In use': active,
  All: () => true,
  'Dead ends': (entry) => active(entry) && isDeadEnd(entry.outcome),
  Verified: (entry) => active(entry) && entry.outcome === 'verified',
  Unverified: (entry) => active(entry) && entry.outcome === 'unverified',
  'Work left': (entry) => active(entry) && (entry.outcome === 'unfinished' || Boolean(entry.left)),
  'No longer recalled': (entry) => !active(entry),
} satisfies Record<string, (entry: Entry) => boolean>;
type Filter = keyof typeof FILTERS;
const OPTIONS = (Object.keys(FILTERS) as Filter[]).map((name) => [name, name] as const);

/** The episodes by day, latest first. A search or a filter thins them out, and keeps that order. */
export function Timeline({ notes, destination, open, focusList }: TabProps) {
  const { target } = useProject();
  const [query, setQuery] = useState('');
  const [filter, setFilter] = useState<Filter>('In use');
  const [file, setFile] = useState<string>();
  function narrowTo(path?: string) {
    setQuery('');
    setFilter('In use');
    setFile(path);
  }
  useEffect(() => {
    if (destination && 'tab' in destination) narrowTo(destination.file);
  }, [destination]);

  const search = useQuery(
    'recall/search',
    query.trim() ? { target, queries: [query], limit: SEARCH_HITS, episodes: true } : undefined,
  );
  const aboutFile = useQuery('notes/aboutFile', file === undefined ? undefined : { target, file });
  const entries = useMemo(() => notes.map((note): Entry => ({ ...note, ...parseEpisode(note.body ?? '') })), [notes]);
  const shown = useMemo(() => {
    const found = new Set(matchNotes(entries, query, search.data?.results[0]?.hits ?? []));
    const ofFile = new Set(aboutFile.data?.episodes.map(({ name }) => name));
    return entries.filter((one) => FILTERS[filter](one) && found.has(one) && (!file || ofFile.has(one.name)));
  }, [entries, filter, query, search.data, file, aboutFile.data]);
  const deadEnds = shown.filter(({ outcome }) => isDeadEnd(outcome)).length;

  if (notes.length === 0) {
    return (
      <Empty>
        <p>No episodes yet. Each fix, feature or dead end in your conversations will show here.</p>
      </Empty>
    );
  }
  return (
    <>
      <Problem failure={search.failure ?? aboutFile.failure} />
      <div class="filters" role="search">
        <SearchBox label="Search episodes" value={query} onChange={setQuery} onLeave={focusList} />
        <Select label="Outcome" value={filter} options={OPTIONS} onChange={setFilter} />
        {file && (
          <span class="chip" title={file}>
            <Icon name="file" /> {file.split(/[\\/]/).at(-1)}
            <IconButton icon="close" label="Show All Files" onPress={() => setFile(undefined)} />
          </span>
        )}
      </div>
      {shown.length > 0 ? (
        <EntryList entries={shown} resetKey={JSON.stringify([query, filter, file])} open={open} />
      ) : (
        <Empty>
          <p>
            No episode matches.{' '}
            <Button look="link" onPress={() => narrowTo()}>
              Clear the search and filters
            </Button>
          </p>
        </Empty>
      )}
      <div class="toolbar foot">
        <span role="status">
          {plural(shown.length, 'episode')}
          {deadEnds > 0 && `, ${plural(deadEnds, 'dead end')}`}
        </span>
        <Button look="link" onPress={() => run('waymark.showHandoff')}>
          Where were we?
        </Button>
      </div>
    </>
  );
}

function EntryList({ entries, resetKey, open }: { entries: Entry[]; resetKey: string } & Pick<TabProps, 'open'>) {
  const { cwd } = useProject().target;
  const rows = useVirtualRows(entries.length, ROW_PX, resetKey);
  const [selected, setSelected] = useState<string>();
  const cursor = Math.max(
    0,
    entries.findIndex(({ name }) => name === selected),
  );
  const firstOfDay = useMemo(
    () => new Set(new Map(entries.toReversed().map((one) => [new Date(one.date).toDateString(), one])).values()),
    [entries],
  );
  return (
    <VirtualList
      name="timeline"
      label="Episodes, latest first. Enter opens one."
      items={entries}
      {...{ rows, cursor }}
      onMove={(index) => setSelected(entries[index]?.name)}
      onDelete={(entry) => void actOn('waymark.forgetNotes', [entry], cwd)}
      onKey={({ key }, entry) => {
        if (key === 'Enter') open(entry);
        return key === 'Enter';
      }}
      rowOf={(entry) => ({
        key: keyOf(entry),
        class: `episode-row${firstOfDay.has(entry) ? ' new-day' : ''}${isDeadEnd(entry.outcome) ? ' dead-end' : ''}`,
        selected: entry.name === selected,
        onClick() {
          setSelected(entry.name);
          open(entry);
        },
        content: <Row entry={entry} />,
      })}
    />
  );
}

function Row({ entry: { date, description, outcome, files, left, state } }: { entry: Entry }) {
  const ending = [state !== 'active' && state, outcome && describeOutcome(outcome), left && 'work left'];
  return (
    <>
      <time dateTime={date} title={formatMoment(date)}>
        {formatDay(date)}
      </time>
      <span class="stop">
        <Icon name={outcome ? OUTCOME_ICONS[outcome] : 'history'} />
      </span>
      <span class="name" title={description}>
        {description}
      </span>
      <span class="description outcome">{ending.filter(Boolean).join(' · ')}</span>
      <span class="description" title={files}>
        {files}
      </span>
    </>
  );
}
