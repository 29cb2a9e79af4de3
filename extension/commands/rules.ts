import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { AGENTS, RULE_FILES, SOURCE_NAMES, type RuleFile } from '../../sidecar/protocol/kinds';
import type { Rule } from '../../sidecar/protocol/rules';
import { formatCount, plural } from '../../sidecar/wording/format';
import { describeReaders } from '../../sidecar/wording/rules';
import { plainLabel } from '../plain-text';
import { answerOrCancel, notify } from './dialogs';
import { requireTarget, type Commands, type ExtensionParts } from './registration';

const AgentArgument = z.object({ agent: z.enum(AGENTS) });
const FileArgument = z.object({ file: z.enum(RULE_FILES) });

export function ruleCommands({ host, memoryView, documents, walkthrough }: ExtensionParts): Commands {
  /** Asks for a file and for the rules that it should hold. Unticking one takes it out. */
  async function chooseRules() {
    const target = requireTarget(host);
    const { rules } = await host.request('rules/list', { target });
    if (rules.length === 0) throw new WaymarkError('not-found', 'There is no rule to write yet.');
    const usual = (await host.request('rules/write', { target }).catch(() => undefined))?.file;
    const files = RULE_FILES.toSorted((a, b) => Number(b === usual) - Number(a === usual)).map((label) => ({ label }));
    const { label: file } = await answerOrCancel(vscode.window.showQuickPick(files, { title: 'Write rules to' }));
    const items = rules.map((rule) => ruleItem(rule, file));
    const options = { title: `The rules that ${file} should hold`, canPickMany: true, matchOnDetail: true } as const;
    const chosen = new Set(await answerOrCancel(vscode.window.showQuickPick(items, options)));
    const namesWhere = (picked: boolean) =>
      items.filter((item) => item.picked !== picked && chosen.has(item) === picked).map(({ name }) => name);
    return { file, add: namesWhere(true), remove: namesWhere(false) };
  }

  return {
    reviewRules: () => memoryView.showInLibrary({ tab: 'rules' }),

    /** The document holds the briefing alone. Its size, and the other agents, are lenses above it. */
    async showBriefing(argument) {
      const agent = AgentArgument.safeParse(argument).data?.agent ?? 'claude-code';
      const { block, budgetBytes } = await host.request('recall/standing', { target: requireTarget(host), agent });
      const size = `${plural(Buffer.byteLength(block), 'byte')}; the rules may take ${formatCount(budgetBytes)}`;
      const others = AGENTS.filter((other) => other !== agent).map((other) => ({
        title: `As ${SOURCE_NAMES[other]} gets it`,
        command: 'waymark.showBriefing',
        arguments: [{ agent: other }],
      }));
      const lenses = [{ title: size, command: '' }, ...others].map(
        (command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command),
      );
      await documents.show(`Briefing for ${SOURCE_NAMES[agent]}`, block, { lenses });
      await walkthrough.briefingShown();
    },

    /** Given a file, it only brings that up to date. */
    async writeRules(argument) {
      const change = {
        target: requireTarget(host),
        ...(FileArgument.safeParse(argument).data ?? (await chooseRules())),
      };
      const plan = await host.request('rules/write', change);
      if (plan.diff === '') {
        notify(`${plan.file} needs no change.`);
        return;
      }
      const diff = await documents.showDiff(plan.file, plan.before, plan.after);
      // A dialog would keep the person from scrolling through the diff.
      const question = `Write this to ${plan.file}? ${describeReaders(plan)}`;
      const answer = await vscode.window.showInformationMessage(question, 'Write', 'Cancel');
      await diff.close();
      if (answer !== 'Write') return;
      await host.request('rules/write', { ...change, confirm: plan.token });
      notify(`Wrote ${plan.file}.`);
    },
  };
}

function ruleItem({ name, body, scope, writtenTo }: Rule, file: RuleFile) {
  const description = scope === 'user' ? 'user scope' : undefined;
  return { name, label: plainLabel(name), description, detail: plainLabel(body), picked: writtenTo.includes(file) };
}
