import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Rule } from '../../sidecar/protocol/rules';
import { describeApplies } from '../../sidecar/wording/applies';
import { DELIVERY_NAMES, describeMissingOrigin, describeRepeats, splitPaths } from '../../sidecar/wording/rules';
import { formatDay } from '../dates';
import { request, run } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { Button, Icon, IconButton } from '../components/controls';
import { Problem } from '../components/status-messages';
import { sourceName } from '../shared/labels';
import { ruleDrafts, useDrafts, type UnsavedRule } from './drafts';

const FIELDS = { edit: 'The rule', narrow: 'Files, folders or patterns, with commas between' };

export function RuleCard({ rule, onOpen, onDropped }: { rule: Rule; onOpen: () => void; onDropped: () => void }) {
  const { name, scope, body, isNew, applies, repeats, writtenTo } = rule;
  const { cwd } = useProject().target;
  const target = { cwd, scope };
  const where = { name, ...target };
  const drafts = useDrafts(ruleDrafts);
  const draft = drafts.get(where);
  const setDraft = (next?: UnsavedRule) => drafts.set(where, next);
  const form = draft?.form;
  const { perform, busy, failure } = useAction();
  const card = useRef<HTMLLIElement>(null);

  /** An answered card moves or goes, so the focus passes to the next one. */
  function answer(work: () => Promise<unknown>): void {
    const next = card.current?.nextElementSibling?.querySelector<HTMLElement>('.answers button');
    perform(async () => {
      await work();
      setDraft(undefined);
      if (isNew) next?.focus();
    });
  }
  const save = (text: string) =>
    answer(() =>
      form === 'edit'
        ? request('rules/edit', { target, name, body: text })
        : request('rules/narrow', { target, name, paths: splitPaths(text) }),
    );
  const keep = () => answer(() => request('rules/keep', { target, names: [name] }));
  const drop = () => answer(() => request('rules/drop', { target, names: [name] }).then(onDropped));
  const answers = [
    ['Edit', 'edit', () => setDraft({ form: 'edit', text: body })],
    [
      'Narrow',
      'filter',
      () => setDraft({ form: 'narrow', text: applies?.when === 'files' ? applies.to.join(', ') : '' }),
    ],
    ['Drop', 'circle-slash', drop],
  ] as const;

  return (
    <li ref={card} class={isNew ? 'rule new' : 'rule'} aria-label={name}>
      {form !== 'edit' && <p class="text">{body}</p>}
      {isNew && <Origin rule={rule} cwd={cwd} />}
      {repeats.length > 0 && <Repeats rule={rule} cwd={cwd} />}
      {draft ? (
        <AnswerForm
          label={FIELDS[draft.form]}
          text={draft.text}
          setText={(text) => setDraft({ ...draft, text })}
          {...{ busy, save }}
          cancel={() => setDraft(undefined)}
        />
      ) : isNew ? (
        <div class="row answers">
          <Button look="primary" disabled={busy} onPress={keep}>
            Keep
          </Button>
          {answers.map(([label, , onPress]) => (
            <Button key={label} disabled={busy} onPress={onPress}>
              {label}
            </Button>
          ))}
        </div>
      ) : (
        <div class="about muted">
          <span>
            <Button look="link" onPress={onOpen}>
              {name}
            </Button>
            {scope === 'user' && ' · user scope'}
            {applies && applies.when !== 'always' && ` · applies ${describeApplies(applies)}`}
            {writtenTo.map((file) => ` · in ${file}`)}
          </span>
          {answers.map(([label, icon, onPress]) => (
            <IconButton key={label} disabled={busy} {...{ label, icon, onPress }} />
          ))}
        </div>
      )}
      <Problem failure={failure} />
    </li>
  );
}

function Origin({ rule, cwd }: { rule: Rule; cwd: string }) {
  if (!rule.origin) return <p class="muted">{describeMissingOrigin(rule)}</p>;
  const { words, conversation, message, source, date } = rule.origin;
  return (
    <blockquote>
      <p>“{words}”</p>
      <Button look="link" onPress={() => run('waymark.openConversation', { conversation, message, cwd })}>
        You, to {sourceName(source)}, {formatDay(date)}
      </Button>
    </blockquote>
  );
}

function Repeats({ rule: { repeats }, cwd }: { rule: Rule; cwd: string }) {
  return (
    <details>
      <summary>
        <Icon name="sync" /> {describeRepeats(repeats)}
      </summary>
      <ul>
        {repeats.map(({ conversation, title, date, delivery }, at) => (
          <li key={at}>
            {formatDay(date)}, {DELIVERY_NAMES[delivery]}:{' '}
            <Button look="link" onPress={() => run('waymark.openConversation', { conversation, cwd })}>
              {title}
            </Button>
          </li>
        ))}
      </ul>
    </details>
  );
}

interface FormProps {
  label: string;
  text: string;
  setText: (text: string) => void;
  busy?: boolean;
  save: (text: string) => void;
  cancel: () => void;
}

/** Enter saves, Shift+Enter starts a line, and Escape cancels. */
function AnswerForm({ label, text, setText, busy, save, cancel }: FormProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const disabled = busy === true || splitPaths(text).length === 0;
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') cancel();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!disabled) save(text);
  }
  return (
    <>
      <label class="field">
        <span class="muted">{label}</span>
        <textarea
          ref={field}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <div class="row">
        <Button look="primary" disabled={disabled} onPress={() => save(text)}>
          Save
        </Button>
        <Button onPress={cancel}>Cancel</Button>
      </div>
    </>
  );
}
