import type { ruleMethods } from '../../protocol/rules';
import { listRules } from '../../rules/list-rules';
import { answerRules, dropRule, editRule, keepRule, narrowRule } from '../../rules/review';
import { writeRules } from '../../rules/rule-file';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function ruleHandlers(services: Services): HandlersOf<typeof ruleMethods> {
  return {
    'rules/list': ({ target }) => listRules(services, target),
    'rules/keep': ({ target, names }) => answerRules(services, target, names, keepRule),
    'rules/drop': ({ target, names }) => answerRules(services, target, names, dropRule),
    'rules/edit': ({ target, name, body }) => editRule(services, target, name, body),
    'rules/narrow': ({ target, name, paths }) => narrowRule(services, target, name, paths),
    'rules/write': (params) => writeRules(services, params),
  };
}
