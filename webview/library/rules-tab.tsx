import './rules.css';
import { useState } from 'preact/hooks';
import type { Rule } from '../../sidecar/protocol/rules';
import { plural } from '../../sidecar/wording/format';
import { describeOutdated, describeRepeats } from '../../sidecar/wording/rules';
import { request, run } from '../extension-api';
import { useAction, useProject, useQuery } from '../hooks';
import { Button } from '../components/controls';
import { Callout, Empty, Loading, Problem } from '../components/status-messages';
import { keyOf } from '../shared/search';
import { RuleCard } from './rule-card';
import type { TabProps } from './tab';

/** The review list, then the other rules with how often each had to be repeated. */
export function RulesTab({ open }: Pick<TabProps, 'open'>) {
  const { target } = useProject();
  const { data, failure } = useQuery('rules/list', { target });
  const briefing = useQuery('recall/standing', { target, agent: 'claude-code' }).data;
  const [dropped, setDropped] = useState<Rule>();
  const action = useAction();
  if (!data) return failure ? <Problem failure={failure} /> : <Loading />;

  const fresh = data.rules.filter(({ isNew }) => isNew);
  const settled = data.rules.filter(({ isNew }) => !isNew);
  const repeats = data.rules.flatMap((rule) => rule.repeats);
  const cards = (rules: Rule[]) => (
    <ul>
      {rules.map((rule) => (
        <RuleCard key={keyOf(rule)} rule={rule} onOpen={() => open(rule)} onDropped={() => setDropped(rule)} />
      ))}
    </ul>
  );
  async function keepAll() {
    for (const scope of new Set(fresh.map((rule) => rule.scope))) {
      const names = fresh.filter((rule) => rule.scope === scope).map(({ name }) => name);
      await request('rules/keep', { target: { ...target, scope }, names });
    }
  }
  async function bringBack({ name, scope }: Rule) {
    if (await run('waymark.undoNotes', { name, scope, cwd: target.cwd })) setDropped(undefined);
  }

  return (
    <>
      <div class="rules">
        <Problem failure={failure ?? action.failure} />
        {describeOutdated(data.outdated).map((warning) => (
          <Problem key={warning.message} failure={warning} tone="warning" />
        ))}
        {data.rules.length === 0 && (
          <Empty>
            <p>No rules yet. Tell an agent how you always want something done, and it will show here.</p>
          </Empty>
        )}
        {fresh.length > 0 && (
          <section aria-label="To review">
            <div class="row spread">
              <h2>To review, already in use</h2>
              <Button look="link" disabled={action.busy} onPress={() => action.perform(keepAll)}>
                Keep all
              </Button>
            </div>
            {cards(fresh)}
          </section>
        )}
        {settled.length > 0 && (
          <section aria-label="Your rules">
            <h2>Your rules</h2>
            {cards(settled)}
          </section>
        )}
        {repeats.length > 0 && <p class="muted">In all: {describeRepeats(repeats).replace('R', 'r')}.</p>}
      </div>
      {dropped && !data.rules.some((rule) => keyOf(rule) === keyOf(dropped)) && (
        <Callout tone="info">
          Dropped {dropped.name}.{' '}
          <Button look="link" onPress={() => bringBack(dropped)}>
            Undo
          </Button>
        </Callout>
      )}
      <div class="toolbar foot">
        <span>
          <Button look="link" onPress={() => run('waymark.showBriefing')}>
            Briefing{briefing && `, ${plural(new TextEncoder().encode(briefing.block).length, 'byte')}`}
          </Button>
        </span>
        {data.rules.length > 0 && (
          <Button look="link" onPress={() => run('waymark.writeRules')}>
            Write to a file…
          </Button>
        )}
      </div>
    </>
  );
}
