import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import { Button } from '../components/controls';
import { Problem } from '../components/status-messages';
import { run } from '../extension-api';
import { useQuery } from '../hooks';
import { Section } from './section';

export function Agents() {
  const { data, failure } = useQuery('agents/connected', {});
  const agents = data?.agents ?? [];
  return (
    <Section title="Agents" about="For every project.">
      <Problem failure={failure} />
      {data && agents.length === 0 && <p class="muted">No agent is connected, so none is given notes by itself.</p>}
      {agents.length > 0 && (
        <ul class="agents card">
          {agents.map(({ agent, files, connected, summary, warnings, fix }) => (
            <li key={files.hooks} aria-label={SOURCE_NAMES[agent]}>
              <div class="row spread">
                <p class="about" title={connected ? files.hooks : undefined}>
                  {summary}
                </p>
                {connected && <Button onPress={() => run('waymark.disconnectAgents', { agent })}>Disconnect</Button>}
              </div>
              <Problem
                failure={warnings.length > 0 ? { message: warnings.join(' '), fix } : undefined}
                tone="warning"
              />
            </li>
          ))}
        </ul>
      )}
      <div class="row">
        <Button icon="plug" onPress={() => run('waymark.connectAgents')}>
          Connect agents
        </Button>
      </div>
    </Section>
  );
}
