import type { modelMethods } from '../../protocol/models';
import { modelDistiller } from '../../walker/model';
import { tryDistiller } from '../../walker/model/try-distiller';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function modelHandlers({ models }: Services): HandlersOf<typeof modelMethods> {
  return {
    'models/list': async () => ({
      models: await models.list(),
      seats: models.seats(),
      agents: await models.seatedAgents(),
      faults: models.faults.all(),
    }),
    'models/agents': async (_, { client, signal }) => ({
      agents: await models.agents.offers(signal, client.agentEnvironment),
    }),
    'models/add': (fields) => models.add(fields),
    'models/edit': (fields) => models.edit(fields),
    'models/remove': ({ name }) => models.remove(name),
    'models/test': async ({ name }, { signal }) => tryDistiller(await modelDistiller(models, name), signal),
    'models/seat': async ({ seat, name }, { client, signal }) => {
      await models.agents.choose(name, signal, client.agentEnvironment);
      return models.setSeat(seat, name);
    },
    'models/keys': ({ values = {} }) => {
      models.offerKeys(values);
      return { variables: models.keyVariables() };
    },
    'spend/usage': ({ days }) => models.usage(days),
  };
}
