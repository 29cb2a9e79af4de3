import { useEffect, useMemo, useState } from 'preact/hooks';
import type { FoundConversation } from '../../sidecar/protocol/history';
import { formatDay, formatMoment } from '../dates';
import { run } from '../extension-api';
import { useProject } from '../hooks';
import { Icon } from '../components/controls';
import { TitleField } from '../components/title-field';
import { VirtualList } from '../components/virtual-list';
import { useVirtualRows } from '../components/virtual-rows';
import { sourceName } from '../shared/labels';

const ROW_PX = 44;
/** Search results have an extra line for the excerpt. */
const FOUND_ROW_PX = 60;

interface ListProps {
  conversations: FoundConversation[];
  query: string;
  /** The conversation whose title is being edited. */
  edited?: string;
  onEdit: (key: string | undefined) => void;
  onRename: (key: string, title: string) => void;
}

export function ConversationList({ conversations, query, edited, onEdit, onRename }: ListProps) {
  const { cwd } = useProject().target;
  const rows = useVirtualRows(conversations.length, query === '' ? ROW_PX : FOUND_ROW_PX, query);
  const [selected, setSelected] = useState<string>();
  const indexOf = (key?: string) => conversations.findIndex((one) => one.key === key);
  const cursor = useMemo(() => Math.max(0, indexOf(selected)), [conversations, selected]);

  useEffect(() => {
    if (indexOf(edited) === -1) return;
    setSelected(edited);
    rows.reveal(indexOf(edited));
  }, [edited]);

  const open = ({ key, message }: FoundConversation, preview: boolean) =>
    void run('waymark.openConversation', { conversation: key, cwd, message, preview, preserveFocus: preview });

  function onKey({ key }: KeyboardEvent, one: FoundConversation) {
    if (key === 'Enter' || key === ' ') open(one, key === ' ');
    else if (key === 'F2') onEdit(one.key);
    else return false;
    return true;
  }

  const titleOf = ({ key, title }: FoundConversation) =>
    key === edited ? (
      <TitleField
        title={title}
        onDone={(typed, byKey) => {
          onEdit(undefined);
          if (typed !== undefined) onRename(key, typed);
          if (byKey) rows.box.current?.focus();
        }}
      />
    ) : (
      <span class="name" title={title}>
        {title}
      </span>
    );

  return (
    <VirtualList
      name="conversation-list"
      label="Conversations, newest first. Enter opens one, F2 renames it and Delete deletes it."
      items={conversations}
      {...{ rows, cursor, onKey }}
      onMove={(index) => setSelected(conversations[index]?.key)}
      onDelete={({ key }) => void run('waymark.deleteConversation', { conversation: key, cwd })}
      rowOf={(one) => ({
        key: one.key,
        class: 'conversation-row',
        selected: one.key === selected,
        menu: JSON.stringify({
          webviewSection: 'conversation',
          preventDefaultContextMenuItems: true,
          conversationIsPrivate: one.private,
          conversation: one.key,
          cwd,
        }),
        onContextMenu: () => setSelected(one.key),
        onClick({ detail: clicks }) {
          setSelected(one.key);
          open(one, clicks < 2);
        },
        content: (
          <>
            <Icon name="comment-discussion" />
            {titleOf(one)}
            <Details conversation={one} />
            {one.excerpt && <Excerpt text={one.excerpt} match={one.match} />}
          </>
        ),
      })}
    />
  );
}

function Details({ conversation }: { conversation: FoundConversation }) {
  const { source, date, owed } = conversation;
  return (
    <span class="description details">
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
  );
}

/** The text before the match is clipped first, so that a narrow side bar still shows the match. */
function Excerpt({ text, match = '' }: { text: string; match?: string }) {
  const at = Math.max(0, text.indexOf(match));
  const end = at + match.length;
  return (
    <span class="description excerpt" title={text}>
      <span class="lead">
        <bdi>{text.slice(0, at)}</bdi>
      </span>
      <span class="rest">
        <mark>{text.slice(at, end)}</mark>
        {text.slice(end)}
      </span>
    </span>
  );
}
