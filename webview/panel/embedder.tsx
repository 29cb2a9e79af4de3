import type { EmbedderStatus } from '../../sidecar/protocol/embedder';
import { describeEmbedderProgress } from '../../sidecar/wording/embedder';
import { Picker } from '../components/picker';
import { Problem } from '../components/status-messages';
import { run } from '../extension-api';
import { useQuery } from '../hooks';
import { Section } from './section';

export function Embedder() {
  const { data, failure } = useQuery('embedder/status', {});
  return (
    <Section title="Search by meaning" about="For every project.">
      <Problem failure={failure} />
      {data && (
        <>
          <div class="row fields">
            <Picker label="Embedder" value={nameOf(data)} onPress={() => run('waymark.chooseEmbedder')} />
          </div>
          <p class="muted" role="status">
            {describeEmbedderProgress(data) ?? describeEffect(data)}
          </p>
        </>
      )}
    </Section>
  );
}

const nameOf = ({ name }: EmbedderStatus) => (name === 'none' ? 'None' : name === 'local' ? 'On this machine' : name);

function describeEffect({ name, folder, ownFolder, download }: EmbedderStatus): string {
  if (name === 'none') return 'Notes are found by their words alone.';
  if (name !== 'local') return `${name} is sent your notes and scrubbed prompts.`;
  return `${ownFolder ? `The model in ${folder ?? ''}` : download.model} runs here, and nothing is sent anywhere.`;
}
