import './history.css';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { FoundConversation } from '../../sidecar/protocol/history';
import { formatCount, plural } from '../../sidecar/wording/format';
import { request, run } from '../extension-api';
import { useAction, useLoad, useProject } from '../hooks';
import { Button } from '../components/controls';
import { SearchBox } from '../components/search-box';
import { Empty, Loading, Problem } from '../components/status-messages';
import { ConversationList } from './conversation-list';

const TYPING_MS = 150;

/** The project's conversations with every agent, newest first. */
export function History({ renaming }: { renaming?: { conversation: string } }) {
  const { target, status, revision } = useProject();
  const [typed, setTyped] = useState('');
  const [query, setQuery] = useState('');
  const [edited, setEdited] = useState<string>();
  useEffect(() => setEdited(renaming?.conversation), [renaming]);
  const shelf = useRef<HTMLDivElement>(null);
  const action = useAction();
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const listed = useLoad<{ revision: string; conversations: FoundConversation[] }>(
    async (last) => {
      const { revision: now, conversations } = await request('history/watch', { target, known: last?.revision });
      return conversations || !last ? { revision: now, conversations: conversations ?? [] } : last;
    },
    target.cwd,
    revision,
  );
  const found = useLoad(
    async () => ({ query, ...(await request('history/search', { target, query })) }),
    query || undefined,
    listed.data?.revision,
  );
  const all = listed.data?.conversations;
  const failure = action.failure ?? listed.failure ?? found.failure;
  if (!all) return failure ? <Problem failure={failure} /> : <Loading />;
  if (all.length === 0) {
    return (
      <Empty>
        <p>{status.on ? 'Your conversations with every agent will show here.' : 'Memory is off for this project.'}</p>
        {!status.on && (
          <Button look="primary" onPress={() => run('waymark.turnOn')}>
            Turn Memory On
          </Button>
        )}
      </Empty>
    );
  }

  const shown = found.data?.conversations ?? all;
  const searching = typed.trim() !== (found.data?.query ?? '') && !found.failure;
  const owed = all.filter((one) => one.owed).length;
  const focusList = () => shelf.current?.querySelector<HTMLElement>('[role=listbox]')?.focus();

  return (
    <div ref={shelf} class="shelf history">
      {searching && <Loading />}
      <Problem failure={failure} />
      <div role="search">
        <SearchBox label="Search conversations" value={typed} onChange={setTyped} onLeave={focusList} />
      </div>
      {shown.length === 0 ? (
        <Empty>
          <p>No conversation matches.</p>
        </Empty>
      ) : (
        <ConversationList
          conversations={shown}
          query={found.data?.query ?? ''}
          edited={edited}
          onEdit={setEdited}
          onRename={(conversation, title) =>
            action.perform(() => request('history/rename', { target, conversation, title }))
          }
        />
      )}
      <p class="foot" role="status">
        {found.data
          ? `${found.data.more ? 'The best ' : ''}${formatCount(shown.length)} found in ${formatCount(all.length)}`
          : `${plural(all.length, 'conversation')}${owed > 0 ? `, ${formatCount(owed)} owed` : ''}`}
      </p>
    </div>
  );
}
