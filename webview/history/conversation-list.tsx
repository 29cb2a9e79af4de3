import { useEffect, useMemo, useState } from 'preact/hooks';
import type { FoundConversation } from '../../sidecar/protocol/history';
import { formatDay, formatMoment } from '../dates';
import { run } from '../editor';
import { useProject } from '../hooks';
import { Icon } from '../parts/controls';
import { TitleField } from '../parts/title-field';
import { useVirtualRows } from '../parts/virtual-rows';
import { sourceName } from '../shared/names';

const ROW_PX = 44;
/** A search's rows have a line more, for the words that matched. */
const FOUND_ROW_PX = 60;

interface ListProps {
  conversations: FoundConversation[];
  query: string;
  /** Starts renaming one, each time that it changes. */
  renaming?: { conversation: string };
  onRename: (key: string, title: string) => void;
}

export function ConversationList({ conversations, query, renaming, onRename }: ListProps) {
  const { cwd } = useProject().target;
  const rowPx = query === '' ? ROW_PX : FOUND_ROW_PX;
  const rows = useVirtualRows(conversations.length, rowPx, query);
  const [selected, setSelected] = useState<string>();
  const [edited, setEdited] = useState<string>();
  const indexOf = (key?: string) => conversations.findIndex((one) => one.key === key);
  const cursor = useMemo(() => Math.max(0, indexOf(selected)), [conversations, selected]);

  function goTo(index: number) {
    setSelected(conversations[index]?.key);
    rows.reveal(index);
  }
  function rename(index: number) {
    goTo(index);
    setEdited(conversations[index]?.key);
  }
  useEffect(() => {
    if (renaming && indexOf(renaming.conversation) !== -1) rename(indexOf(renaming.conversation));
  }, [renaming]);

  const open = ({ key, message }: FoundConversation, preserveFocus: boolean) =>
    void run('waymark.openConversation', { conversation: key, cwd, message, preserveFocus });

  function onKeyDown(event: KeyboardEvent) {
    const current = conversations[cursor];
    if (!current || event.target !== event.currentTarget) return;
    const moved = rows.movedBy(event.key, cursor);
    if (moved !== undefined) goTo(moved);
    else if (event.key === 'Enter' || event.key === ' ') open(current, event.key === ' ');
    else if (event.key === 'F2') rename(cursor);
    else if (event.key === 'Delete' || (event.key === 'Backspace' && event.metaKey))
      void run('waymark.deleteConversation', { conversation: current.key, cwd });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The editor shows its own context menu, and hands this to the command that is chosen. */
  const menuOf = (one?: FoundConversation) =>
    one &&
    JSON.stringify({
      webviewSection: 'conversation',
      preventDefaultContextMenuItems: true,
      conversation: one.key,
      cwd,
    });

  const { box, first, end, measure } = rows;
  return (
    <div
      ref={box}
      class="virtual-rows conversation-list"
      role="listbox"
      aria-label="Conversations, newest first. Enter opens one, F2 renames it and Delete deletes it."
      aria-activedescendant={cursor >= first && cursor < end ? `conversation-${cursor}` : undefined}
      data-vscode-context={menuOf(conversations[cursor])}
      tabIndex={0}
      onScroll={measure}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: `${conversations.length * rowPx}px` }}>
        {conversations.slice(first, end).map((one, offset) => (
          <div
            key={one.key}
            id={`conversation-${first + offset}`}
            class={`conversation-row${first + offset === cursor ? ' cursor' : ''}`}
            style={{ top: `${(first + offset) * rowPx}px`, height: `${rowPx}px` }}
            role="option"
            aria-selected={one.key === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={conversations.length}
            data-vscode-context={menuOf(one)}
            onContextMenu={() => setSelected(one.key)}
            onClick={({ detail: clicks }) => {
              setSelected(one.key);
              open(one, clicks < 2);
            }}
          >
            <Icon name="comment-discussion" />
            {one.key === edited ? (
              <TitleField
                title={one.title}
                onDone={(title, byKey) => {
                  setEdited(undefined);
                  if (title !== undefined) onRename(one.key, title);
                  if (byKey) box.current?.focus();
                }}
              />
            ) : (
              <span class="name" title={one.title}>
                {one.title}
              </span>
            )}
            <Details conversation={one} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Details({ conversation }: { conversation: FoundConversation }) {
  const { source, date, owed, excerpt } = conversation;
  return (
    <>
      <span class="details">
        <span>
          {sourceName(source)} ·{' '}
          <time dateTime={date} title={formatMoment(date)}>
            {formatDay(date)}
          </time>
        </span>
        {conversation.private ? (
          <span class="state" title="It is never walked">
            <Icon name="lock-small" /> private
          </span>
        ) : (
          owed && (
            <span class="state" title="Some of its turns have not been walked yet">
              <Icon name="circle-small-filled" />
              owed
            </span>
          )
        )}
      </span>
      {excerpt && (
        <span class="excerpt" title={excerpt}>
          {excerpt}
        </span>
      )}
    </>
  );
}
