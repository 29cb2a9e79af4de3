import { useState } from 'preact/hooks';
import type { ModelInfo, ModelTest } from '../../sidecar/protocol/models';
import { formatDuration, plural } from '../../sidecar/wording/format';
import { request, run } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { Button, Icon, IconButton } from '../components/controls';
import { Problem } from '../components/status-messages';
import { capitalise, describePrices, seatName, shortBill } from '../shared/labels';
import { Section } from './section';

export function Models({ models }: { models: ModelInfo[] }) {
  const { seats } = useProject().status;
  return (
    <Section title="Models and seats" about="For every project. The Secondary seat distils when the Primary is empty.">
      <div class="row fields">
        {(['primary', 'secondary'] as const).map((seat) => (
          <div key={seat} class="field">
            <span id={`${seat}-label`}>{capitalise(seat)} seat</span>
            <button
              type="button"
              class="picker"
              id={seat}
              aria-labelledby={`${seat}-label ${seat}`}
              aria-haspopup="dialog"
              onClick={() => void run('waymark.chooseDistiller', { seat })}
            >
              <span>{seatName(seats[seat])}</span>
              <Icon name="chevron-down" />
            </button>
          </div>
        ))}
      </div>
      {models.length > 0 && (
        <ul class="models card">
          {models.map((model) => (
            <Model key={model.name} model={model} />
          ))}
        </ul>
      )}
      <div class="row">
        <Button icon="add" onPress={() => run('waymark.addModel')}>
          Add a model
        </Button>
      </div>
    </Section>
  );
}

function Model({ model: { name, model, baseUrl, prices } }: { model: ModelInfo }) {
  const { perform, busy, failure } = useAction();
  const [passed, setPassed] = useState<ModelTest>();
  const test = () => {
    setPassed(undefined);
    perform(() => request('models/test', { name }).then(setPassed));
  };
  return (
    <li aria-label={name}>
      <div class="row spread">
        <div class="about">
          <strong>{name}</strong>{' '}
          <span class="muted">
            {model} at {new URL(baseUrl).host}
          </span>
          <p class="muted">{capitalise(describePrices(prices))}</p>
        </div>
        <div class="row">
          <Button disabled={busy} onPress={test}>
            {busy ? 'Testing…' : 'Test'}
          </Button>
          <IconButton icon="edit" label={`Edit ${name}`} onPress={() => run('waymark.editModel', { name })} />
          <IconButton icon="trash" label={`Remove ${name}`} onPress={() => run('waymark.removeModel', { name })} />
        </div>
      </div>
      <p role="status" class="passed">
        {passed && (
          <>
            <Icon name="pass" /> Answered in {formatDuration(passed.elapsedMs)} with {plural(passed.notes, 'note')} (
            {shortBill(passed.bill)}).
          </>
        )}
      </p>
      <Problem failure={failure} />
    </li>
  );
}
