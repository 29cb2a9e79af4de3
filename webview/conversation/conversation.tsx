import './conversation.css';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ShownConversation, ShownTurn } from '../../sidecar/protocol/history';
import { describeTurns } from '../../sidecar/wording/turn-agents';
import { formatMoment } from '../dates';
import { setTabState, request, run } from '../extension-api';
import { ProjectContext, useAction, useLoad, useProject, useQuery } from '../hooks';
import { Button, IconButton } from '../components/controls';
import { Empty, Loading, Problem, ProblemText } from '../components/status-messages';
import { TitleField } from '../components/title-field';
import { conversationTabLabel } from '../shared/labels';
import type { ConversationLocation } from '../shared/messages';
import { Replay } from './replay';
import { Turn } from './turn';

const SETTLING_FRAMES = 5;

/** A conversation's tab. It stays with its own project, whichever folder is in focus. */
export function Conversation({ visit }: { visit: ConversationLocation }) {
  const project = useProject();
  const target = useMemo(() => ({ cwd: visit.cwd }), [visit.cwd]);
  const { data, failure } = useLoad<{ revision: string; conversation?: ShownConversation }>(
    async (last) => {
      const now = await request('history/show', { target, conversation: visit.conversation, known: last?.revision });
      return now.conversation || !last ? now : last;
    },
    visit.conversation,
    project.revision,
  );
  const deleted = failure?.code === 'not-found';
  const title = deleted ? 'Deleted conversation' : data?.conversation?.title;
  useEffect(() => {
    const { conversation, cwd, preview } = visit;
    if (title !== undefined) setTabState(conversationTabLabel(title, preview), { conversation, cwd, preview });
  }, [title, visit.preview]);

  if (deleted) {
    return (
      <Empty>
        <p>This conversation has been deleted.</p>
      </Empty>
    );
  }
  return (
    <ProjectContext.Provider value={{ ...project, target }}>
      <Problem failure={failure} />
      {data?.conversation ? <Page conversation={data.conversation} visit={visit} /> : !failure && <Loading />}
    </ProjectContext.Provider>
  );
}

function Page({ conversation, visit }: { conversation: ShownConversation; visit: ConversationLocation }) {
  const { key, turns } = conversation;
  const { target } = useProject();
  const page = useRef<HTMLElement>(null);
  const [replayed, setReplayed] = useState<number>();
  const [scrollTarget, setScrollTarget] = useState<{ number: number }>();
  const restorable = useQuery('checkpoints/list', { target, conversation: key }).data?.messages;
  const sought = turns.find(({ messages }) => messages.some(({ id }) => id === visit.message));

  // A preview's tab is still scrolled to where the last conversation was read.
  useLayoutEffect(() => window.scrollTo(0, 0), []);
  useLayoutEffect(() => {
    setReplayed(visit.replay && Math.min(visit.replay, turns.length));
    if (sought) setScrollTarget({ number: sought.number });
  }, [visit]);
  useLayoutEffect(() => {
    const element = scrollTarget ? document.getElementById(`turn-${scrollTarget.number}`) : page.current;
    if (scrollTarget && element) scrollTo(element);
    if (document.hasFocus()) element?.focus({ preventScroll: true });
  }, [scrollTarget]);

  const named = { conversation: key, ...target };
  const actionsOf = ({ number, messages: [first] }: ShownTurn) => (
    <>
      {first && restorable?.includes(first.id) && (
        <IconButton
          icon="discard"
          label={`Restore the Files to Before Turn ${number}…`}
          onPress={() => run('waymark.restore', { ...named, message: first.id })}
        />
      )}
      <IconButton icon="play" label={`Replay from Turn ${number}`} onPress={() => setReplayed(number)} />
      {!conversation.private && (
        <IconButton
          icon="repo-forked"
          label={`Clone up to Turn ${number}`}
          onPress={() => run('waymark.cloneConversation', { ...named, turn: number })}
        />
      )}
    </>
  );
  const hasSeveralAgents = turns.some(({ agent }) => agent !== turns[0]?.agent);
  const renderedTurns = useMemo(
    () =>
      turns.map((turn) => (
        <Turn
          key={turn.number}
          turn={turn}
          actions={actionsOf(turn)}
          sought={turn === sought}
          namesAgent={hasSeveralAgents}
        />
      )),
    [conversation, restorable?.join(), sought],
  );

  const step = replayed === undefined ? undefined : turns[replayed - 1];
  return (
    <>
      <main ref={page} class="conversation" hidden={step !== undefined} tabIndex={-1}>
        <Heading conversation={conversation} preview={visit.preview} onReplay={() => setReplayed(1)} />
        {renderedTurns}
      </main>
      {step && (
        <Replay
          conversation={conversation}
          turn={step}
          onStep={setReplayed}
          onClose={() => {
            setReplayed(undefined);
            setScrollTarget({ number: step.number });
          }}
        />
      )}
    </>
  );
}

/** Scrolls for several frames, since nearby turns get their real heights only once visible, which shifts the target. */
function scrollTo(element: HTMLElement, frames = SETTLING_FRAMES): void {
  element.scrollIntoView();
  if (frames > 0) requestAnimationFrame(() => scrollTo(element, frames - 1));
}

interface HeadingProps {
  conversation: ShownConversation;
  preview?: boolean;
  onReplay: () => void;
}

function Heading({ conversation, preview, onReplay }: HeadingProps) {
  const { key, title, date, turns, owed, notices } = conversation;
  const { target } = useProject();
  const heading = useRef<HTMLElement>(null);
  const [renaming, setRenaming] = useState(false);
  const action = useAction();
  const named = { conversation: key, ...target };
  const state = conversation.private ? 'private' : owed ? 'owed' : 'filed';

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'F2' || !heading.current?.offsetParent) return;
      event.stopPropagation();
      setRenaming(true);
    }
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);

  function renamed(typed: string | undefined, byKey: boolean) {
    setRenaming(false);
    if (byKey) heading.current?.focus();
    if (typed) action.perform(() => request('history/rename', { target, conversation: key, title: typed }));
  }

  return (
    <header ref={heading} class="stack heading" tabIndex={-1}>
      <div>
        <h1>{renaming ? <TitleField title={title} onDone={renamed} /> : title}</h1>
        <p class="muted">{[describeTurns(turns), formatMoment(date), state].join(' · ')}</p>
      </div>
      <div class="row">
        <Button
          look="primary"
          icon="comment-discussion"
          disabled={conversation.private}
          onPress={() => run('waymark.continueConversation', named)}
        >
          Continue
        </Button>
        <Button
          icon="repo-forked"
          disabled={conversation.private}
          onPress={() => run('waymark.cloneConversation', named)}
        >
          Clone
        </Button>
        <Button icon="play" onPress={onReplay}>
          Replay
        </Button>
        {preview && (
          <Button icon="pin" onPress={() => run('waymark.keepConversationOpen', named)}>
            Keep Open
          </Button>
        )}
        <IconButton icon="edit" label="Rename (F2)" onPress={() => setRenaming(true)} />
        {!conversation.private && (
          <IconButton icon="lock" label="Mark as Private" onPress={() => run('waymark.markPrivate', named)} />
        )}
        <IconButton icon="trash" label="Delete…" onPress={() => run('waymark.deleteConversation', named)} />
      </div>
      {conversation.private && (
        <p class="muted">
          A private conversation is not filed, continued or cloned.{' '}
          <Button look="link" onPress={() => run('waymark.unmarkPrivate', named)}>
            Unmark as Private…
          </Button>
        </p>
      )}
      <Problem failure={action.failure} />
      {notices.map((notice) =>
        notice.standing ? (
          <Problem key={notice.code} failure={notice} tone="warning" />
        ) : (
          <p key={notice.code} class="muted">
            The walker was held up on {formatMoment(notice.at)}. <ProblemText problem={notice} />
          </p>
        ),
      )}
    </header>
  );
}
