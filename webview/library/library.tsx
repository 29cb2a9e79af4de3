import './library.css';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatCount } from '../../sidecar/wording/format';
import { useProject } from '../hooks';
import { Loading, Problem } from '../components/status-messages';
import { Tabs } from '../components/tabs';
import type { LibraryDestination, LibraryTab, NoteRef } from '../shared/messages';
import { keyOf } from '../shared/search';
import { NotePage } from './note-page';
import { NotesTab } from './notes-tab';
import { RulesTab } from './rules-tab';
import type { TabProps } from './tab';
import { Timeline } from './timeline';
import { UnsavedEdits } from './unsaved-edits';
import { useNotes, type ListedNote } from './use-notes';

type Opened = Extract<LibraryDestination, { note: unknown }>;

const countActive = (notes: ListedNote[]) => formatCount(notes.filter(({ state }) => state === 'active').length);

/** The library's tabs, and the page of the note that is open over them. */
export function Library({ destination }: { destination?: LibraryDestination }) {
  const { target, status } = useProject();
  const [tab, setTab] = useState<LibraryTab>('notes');
  const [opened, setOpened] = useState<Opened>();
  const shelf = useRef<HTMLDivElement>(null);
  const focusList = () => shelf.current?.querySelector<HTMLElement>('[role=listbox]')?.focus();

  const { data: all, failure } = useNotes();
  const notes = useMemo(() => all?.filter(({ kind }) => kind !== 'episode') ?? [], [all]);
  const episodes = useMemo(() => all?.filter(({ kind }) => kind === 'episode') ?? [], [all]);
  const listed = opened?.note.cwd === target.cwd ? all?.find((note) => keyOf(note) === keyOf(opened.note)) : undefined;

  useEffect(() => {
    if (!destination) return;
    setOpened('note' in destination ? destination : undefined);
    if (!('note' in destination)) setTab('tab' in destination ? destination.tab : 'notes');
  }, [destination]);
  // An episode can be opened from anywhere, and the way back leads to where it is listed.
  useEffect(() => {
    if (listed?.kind === 'episode') setTab('episodes');
    else if (listed && tab === 'episodes') setTab('notes');
  }, [opened, listed?.kind]);
  useLayoutEffect(() => {
    if (!opened && document.hasFocus()) focusList();
  }, [opened]);

  const open: TabProps['open'] = ({ name, scope }) => setOpened({ note: { name, scope, cwd: target.cwd } });
  const resume = (note: NoteRef) => setOpened({ note });
  const common = { destination, open, focusList };
  return (
    <>
      {opened && (
        <NotePage
          key={JSON.stringify(opened)}
          {...opened}
          standing={listed?.standing}
          onOpen={resume}
          onClose={() => setOpened(undefined)}
        />
      )}
      <div ref={shelf} class={opened ? 'shelf library covered' : 'shelf library'}>
        <Problem failure={failure} />
        {!opened && <UnsavedEdits onOpen={resume} />}
        {!all ? (
          !failure && <Loading />
        ) : (
          <>
            <Tabs
              value={tab}
              onChange={setTab}
              tabs={[
                { id: 'notes', label: 'Notes', count: countActive(notes) },
                {
                  id: 'rules',
                  label: 'Rules',
                  count: status.newRules ? `${formatCount(status.newRules)} new` : '',
                  fresh: true,
                },
                { id: 'episodes', label: 'Episodes', count: countActive(episodes) },
              ]}
            />
            {tab === 'notes' && <NotesTab notes={notes} {...common} />}
            {tab === 'rules' && <RulesTab open={open} />}
            {tab === 'episodes' && <Timeline notes={episodes} {...common} />}
          </>
        )}
      </div>
    </>
  );
}
