import './panel.css';
import { run } from '../extension-api';
import { useProject, useQuery } from '../hooks';
import { Button, Switch } from '../components/controls';
import { Loading, PresentProblems, Problem } from '../components/status-messages';
import { Agents } from './agents';
import { Embedder } from './embedder';
import { Ingest } from './ingest';
import { Models } from './models';
import { Section } from './section';
import { useSettings } from './use-settings';
import { Spend } from './spend';
import { describeStored } from './summary';
import { Recall, Walks } from './switches';

export function Panel() {
  const { name, status, folders } = useProject();
  const { settings, failure } = useSettings();
  const models = useQuery('models/list', {});

  return (
    <main class="panel">
      <header class="masthead">
        <div>
          <h1>{status.project?.name ?? name}</h1>
          <p class="muted">
            {describeStored(status)}{' '}
            {folders > 1 && (
              <Button look="link" onPress={() => run('waymark.chooseFolder')}>
                Switch folder
              </Button>
            )}
          </p>
        </div>
        <Switch label="Memory" value={status.on} onChange={(on) => run(on ? 'waymark.turnOn' : 'waymark.turnOff')} />
      </header>
      <PresentProblems />
      <Problem failure={failure ?? models.failure} />
      {settings && models.data ? (
        <>
          <Ingest settings={settings} models={models.data.models} />
          <Models {...models.data} />
          <Agents />
          <Recall settings={settings} />
          <Embedder />
          <Walks settings={settings} />
          <Spend settings={settings} />
          <Section title="Sync" about="For a second machine or a team, through a PostgreSQL of your own.">
            <div class="row">
              <Button icon="sync" onPress={() => run('waymark.manageSync')}>
                Sync, backup and team memory
              </Button>
            </div>
          </Section>
        </>
      ) : (
        !failure && !models.failure && <Loading />
      )}
    </main>
  );
}
