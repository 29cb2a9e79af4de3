import { useProject, useQuery } from '../hooks';
import { Switch } from '../components/controls';
import { Problem } from '../components/status-messages';
import { NumberSetting } from './number-setting';
import { Section } from './section';
import type { PanelSettings } from './use-settings';

const RECALL_PARTS = [
  ['recall.onPrompt', 'Recall on each prompt'],
  ['recall.onReply', 'Recall on the assistant’s last reply when the prompt is short'],
  ['recall.onAction', 'Recall when an agent runs a command or edits a file'],
  ['recall.time', 'Tell the model the date and the gap since the last message'],
] as const;

export function Recall({ settings }: { settings: PanelSettings }) {
  const { on } = useProject().status;
  const enabled = settings.values['recall.enabled'];
  return (
    <Section title="Recall" about="For this project.">
      <Switch
        label="Recall"
        about="When it is off, nothing is recalled by itself and the assistant has no memory tools. Conversations are still filed."
        value={enabled}
        disabled={!on}
        onChange={(value) => settings.set('recall.enabled', value, 'here')}
      />
      <div class="stack parts">
        {RECALL_PARTS.map(([name, label]) => (
          <Switch
            key={name}
            label={label}
            value={settings.values[name]}
            disabled={!on || !enabled}
            onChange={(value) => settings.set(name, value, 'here')}
          />
        ))}
      </div>
    </Section>
  );
}

export function Walks({ settings }: { settings: PanelSettings }) {
  const { target, status } = useProject();
  const shown = settings.values['walk.tools'];
  const seen = useQuery('library/tools', status.on ? { target } : undefined, status.conversations);
  const tools = [...new Set([...(seen.data?.tools ?? []), ...shown])].sort((a, b) => a.localeCompare(b));
  const flip = (tool: string, on: boolean) =>
    settings.set('walk.tools', on ? [...shown, tool] : shown.filter((other) => other !== tool), 'here');

  return (
    <Section title="Walks" about="How this project’s live conversations are filed.">
      <div class="row fields">
        <NumberSetting
          settings={settings}
          name="walk.every"
          where="here"
          label="Turns between walks"
          disabled={!status.on}
        />
      </div>
      <div class="stack" role="group" aria-label="Tools that the distiller is shown">
        <p class="muted">
          The distiller is shown the calls of the tools that you switch on, and never their output.
          {tools.length === 0 && ' Tools appear here once a conversation has used them.'}
        </p>
        {tools.length > 0 && (
          <div class="tools">
            {tools.map((tool) => (
              <Switch
                key={tool}
                label={tool}
                value={shown.includes(tool)}
                disabled={!status.on}
                onChange={(on) => flip(tool, on)}
              />
            ))}
          </div>
        )}
        <Problem failure={seen.failure} />
      </div>
    </Section>
  );
}
