import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AgentSeatInfo } from '../../sidecar/protocol/agent-seats';
import type { Failure } from '../../sidecar/protocol/errors';
import type { Result } from '../../sidecar/protocol/methods';
import { isModelFault } from '../../sidecar/protocol/model-faults';
import type { ModelInfo, ModelTest, SeatName } from '../../sidecar/protocol/models';
import { describePayer } from '../../sidecar/wording/agent-seats';
import { formatDuration, plural } from '../../sidecar/wording/format';
import { request, run } from '../extension-api';
import { useAction } from '../hooks';
import { Button, Icon, IconButton } from '../components/controls';
import { Picker } from '../components/picker';
import { Problem } from '../components/status-messages';
import { capitalise, describePrices, seatName, shortBill } from '../shared/labels';
import { Section } from './section';

export function Models({ models, agents, seats, faults }: Result<'models/list'>) {
  const faultOf = (name: string) => faults.find((fault) => fault.name === name);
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
            <Agent
              key={agent.name}
              agent={agent}
              fault={faultOf(agent.name)}
              seat={seats.primary === agent.name ? 'primary' : 'secondary'}
            />
          ))}
          {models.map((model) => (
            // An edited model starts afresh, since the outcome of its last test no longer holds.
            <Model key={JSON.stringify(model)} model={model} fault={faultOf(model.name)} />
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

function Model({ model: { name, model, baseUrl, prices }, fault }: { model: ModelInfo; fault?: Failure }) {
  return (
    <Distiller
      {...{ name, fault }}
      source={`${model} at ${new URL(baseUrl).host}`}
      cost={capitalise(describePrices(prices))}
    >
      <IconButton icon="edit" label={`Edit ${name}`} onPress={() => run('waymark.editModel', { name })} />
      <IconButton icon="trash" label={`Remove ${name}`} onPress={() => run('waymark.removeModel', { name })} />
    </Distiller>
  );
}

function Agent({ agent, seat, fault }: { agent: AgentSeatInfo; seat: SeatName; fault?: Failure }) {
  const { name, model, version, listPrices } = agent;
  const listPrice = listPrices ? ` List price: ${describePrices(listPrices)}.` : '';
  return (
    <Distiller
      {...{ name, fault }}
      source={`${model} through version ${version}`}
      cost={describePayer(agent) + listPrice}
    >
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
  /** Why its last call failed, while that still holds. */
  fault?: Failure;
  /** The buttons that follow Test. */
  children: ComponentChildren;
}

function Distiller({ name, source, cost, fault, children }: DistillerProps) {
  const { perform, busy, failure } = useAction();
  const [passed, setPassed] = useState<ModelTest>();
  useEffect(() => fault && setPassed(undefined), [fault?.message]);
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
      {/* The sidecar reports a fault for as long as it lasts. */}
      {!busy && <Problem failure={failure && !isModelFault(failure.code) ? failure : fault} />}
    </li>
  );
}
