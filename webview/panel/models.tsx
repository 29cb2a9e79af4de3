import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { AgentSeatInfo } from '../../sidecar/protocol/agent-seats';
import type { ModelInfo, ModelTest, SeatName } from '../../sidecar/protocol/models';
import { describePayer } from '../../sidecar/wording/agent-seats';
import { formatDuration, plural } from '../../sidecar/wording/format';
import { request, run } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { Button, Icon, IconButton } from '../components/controls';
import { Picker } from '../components/picker';
import { Problem } from '../components/status-messages';
import { capitalise, describePrices, seatName, shortBill } from '../shared/labels';
import { Section } from './section';

export function Models({ models, agents }: { models: ModelInfo[]; agents: AgentSeatInfo[] }) {
  const { seats } = useProject().status;
  return (
    <Section title="Models and seats" about="For every project. The Secondary seat distils when the Primary is empty.">
      <div class="row fields">
        {(['primary', 'secondary'] as const).map((seat) => (
          <Picker
            key={seat}
            label={`${capitalise(seat)} seat`}
            value={seatName(seats[seat])}
            onPress={() => run('waymark.chooseDistiller', { seat })}
          />
        ))}
      </div>
      {models.length + agents.length > 0 && (
        <ul class="models card">
          {agents.map((agent) => (
            <Agent key={agent.name} agent={agent} seat={seats.primary === agent.name ? 'primary' : 'secondary'} />
          ))}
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
  return (
    <Distiller name={name} source={`${model} at ${new URL(baseUrl).host}`} cost={capitalise(describePrices(prices))}>
      <IconButton icon="edit" label={`Edit ${name}`} onPress={() => run('waymark.editModel', { name })} />
      <IconButton icon="trash" label={`Remove ${name}`} onPress={() => run('waymark.removeModel', { name })} />
    </Distiller>
  );
}

function Agent({ agent, seat }: { agent: AgentSeatInfo; seat: SeatName }) {
  const { name, model, version, listPrices } = agent;
  const listPrice = listPrices ? ` List price: ${describePrices(listPrices)}.` : '';
  return (
    <Distiller name={name} source={`${model} through version ${version}`} cost={describePayer(agent) + listPrice}>
      <IconButton
        icon="edit"
        label={`Change the model of ${seatName(name)}`}
        onPress={() => run('waymark.chooseDistiller', { seat, changeModelOf: name })}
      />
    </Distiller>
  );
}

interface DistillerProps {
  name: string;
  source: string;
  cost: string;
  /** The buttons that follow Test. */
  children: ComponentChildren;
}

function Distiller({ name, source, cost, children }: DistillerProps) {
  const { perform, busy, failure } = useAction();
  const [passed, setPassed] = useState<ModelTest>();
  const test = () => {
    setPassed(undefined);
    perform(() => request('models/test', { name }).then(setPassed));
  };
  return (
    <li aria-label={seatName(name)}>
      <div class="row spread">
        <div class="about">
          <strong>{seatName(name)}</strong> <span class="muted">{source}</span>
          <p class="muted">{cost}</p>
        </div>
        <div class="row">
          <Button disabled={busy} onPress={test}>
            {busy ? 'Testing…' : 'Test'}
          </Button>
          {children}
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
