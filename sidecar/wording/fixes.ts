import type { Fix, ModelField } from '../protocol/fixes';
import { SEAT_AGENT_COMMANDS, SEAT_AGENT_NAMES, type SeatAgent } from '../protocol/seat-agents';
import { listAll } from './format';

const MODEL_OPTIONS: Record<ModelField, string> = {
  name: '',
  key: '--key-stdin',
  keyCommand: '--key-command COMMAND',
  address: '--base-url URL --protocol NAME',
  modelId: '--model ID --base-url URL',
  context: '--context TOKENS',
  prices: '--price-in N --price-out N',
};

/** A name or path as one shell word, so that a pasted command does only what it says. */
function shellWord(text: string): string {
  if (/^[\p{L}\p{N}_./:@=+-]+$/u.test(text)) return text;
  // Double quotes are the only ones that cmd, PowerShell and Git Bash all read.
  if (/^[a-z]:\\[^"“”„$`%!]*(?<!\\)$/i.test(text)) return `"${text}"`;
  return `'${text.replaceAll("'", "'\\''")}'`;
}

const command = (...words: (string | false | undefined)[]) => `"waymark ${words.filter(Boolean).join(' ')}"`;

function describeAddAgain(field: ModelField | undefined): string {
  const corrections = {
    ...MODEL_OPTIONS,
    name: 'another name',
    address: `--preset PROVIDER or ${MODEL_OPTIONS.address}`,
  };
  const correction = field && corrections[field];
  return `Run ${command('model add')} again${correction ? ` with ${correction}` : ''}.`;
}

function describeDistillers(seat: string, agents: SeatAgent[]): string {
  const plans = agents.map(
    (agent) => `${command('seat', seat, `agent:${agent}`)} to distil on your ${SEAT_AGENT_NAMES[agent]} plan, `,
  );
  return `Run ${plans.join('')}${command('seat', seat, 'builtin')} for the free built-in extractor, or seat a model of your own (${command('model add')}).`;
}

/** A sentence that names the terminal command for a fix. */
export function describeFix(fix: Fix): string {
  switch (fix.action) {
    case 'turn-on':
      return `Run ${command('on')} in the project.`;
    case 'run-doctor':
      return `See ${command('doctor')}.`;
    case 'show-log':
      return `The log is ${fix.path}.`;
    case 'change-setting':
      return `Change it with ${command('config set', fix.setting, fix.value === undefined ? 'N' : shellWord(fix.value), fix.scope && '--scope project')}.`;
    case 'choose-distiller':
      return describeDistillers(fix.seat ?? 'primary', fix.agents ?? []);
    case 'log-in':
      return `Log in with "${SEAT_AGENT_COMMANDS[fix.agent]} ${fix.agent === 'claude-code' ? 'auth login' : 'login'}" or in its extension. ${command('doctor')} checks a seat.`;
    case 'update-agent':
      return `Update it with "${SEAT_AGENT_COMMANDS[fix.agent]} update", or choose another with ${command('seat primary NAME')}.`;
    case 'add-model':
      return `Add one with ${command('model add')}.`;
    case 'edit-model':
      if (fix.adding) return describeAddAgain(fix.field);
      return `Use ${command('model edit', shellWord(fix.model), fix.field && MODEL_OPTIONS[fix.field])}.`;
    case 'test-model':
      return `${command('model test', shellWord(fix.model))} tries it again.`;
    case 'show-usage':
      return `See ${command('usage')}.`;
    case 'ingest':
      return `Start a run with ${command('ingest')}.`;
    case 'ingest-file':
      return `If it is this project's, run ${command('ingest', shellWord(fix.path))}.`;
    case 'ingest-missed':
      return `To distil what was missed, run ${command('ingest --missed')}.`;
    case 'extract':
      return `Use ${command('extract')}.`;
    case 'continue-run':
      return fix.raise
        ? `To go on, give the whole run a larger one: ${command('run resume', fix.raise === 'budgetUsd' ? '--budget USD' : '--max-requests N')}.`
        : `Go on with ${command('run resume')}, or leave the rest with ${command('run dismiss')}.`;
    case 'stop-run':
      return `See ${command('run status')}, or end it with ${command('run stop')}.`;
    case 'list-notes':
      return `${command('list', fix.all && '--all')} shows the names.`;
    case 'review-suggestion':
      return `Compare them with ${command('show', shellWord(fix.note))}, then ${command('accept')} or ${command('dismiss')}.`;
    case 'review-rules':
      return `${command('review --all')} lists the rules.`;
    case 'update-rule-file':
      return `${command('review write --to', fix.file)} shows the diff that updates it.`;
    case 'forget-note':
      return `To remove it, use ${command('forget', shellWord(fix.note))}.`;
    case 'remember-for-user':
      return `For user scope, use ${command('remember --scope user')}.`;
    case 'export-notes':
      return `${command('export', fix.all && '--all')} saves the notes.`;
    case 'undo-clean-up':
      return `${command('list --all')} shows them, and ${command('gc --undo')} brings them back.`;
    case 'list-recalls':
      return `See ${command('recalls')}.`;
    case 'use-local-embedder':
      return fix.fromFolder
        ? `Use a model that is on disk with ${command('embedder local --folder DIR')}.`
        : `${command('embedder local')} downloads one.`;
    case 'choose-embedder':
      return `${command('embedder NAME')} chooses one again, and ${command('embedder none')} does without.`;
    case 'list-instructions':
      return `${command('instructions list')} shows them.`;
    case 'list-projects':
      return `${command('project list')} shows the projects.`;
    case 'link-project':
      return `Use ${command('project link', ...(fix.to === undefined ? [] : [shellWord(fix.to)]))} to join them.`;
    case 'link-with-notes':
      return `Save them with ${command('export')}, run ${command('project link', shellWord(fix.to), '--force')}, then ${command('import FILE')}.`;
    case 'show-history-folders':
      return `${command('project history')} lists them.`;
    case 'connect-agent':
      return `Run ${listAll([fix.agent, ...(fix.others ?? [])].map((agent) => command('install', agent)))}.`;
    case 'list-conversations':
      return `${command('history list')} shows them.`;
    case 'unmark-private':
      return `${command('history private', shellWord(fix.conversation ?? 'ID'), '--undo')} lifts that.`;
    case 'list-checkpoints':
      return `${command('history checkpoints')} lists them.`;
    case 'undo-restore':
      return `${command('history restore', fix.checkpoint)} takes it back.`;
    case 'set-up-sync':
      return `Run ${command('sync setup URL', fix.withoutMemory && '--no-memory')}.`;
    case 'consent-to-sync':
      return `To agree, run ${command('sync setup URL --yes')}.`;
    case 'edit-connection-string':
      return `Give the corrected string to ${command('sync setup URL')} or ${command('team join URL SPACE')}.`;
    case 'sync-now':
      return `Run ${command('sync now')} to try again.`;
    case 'list-server-projects':
      return `${command('sync join')} lists the projects on the server.`;
    case 'match-project':
      return `Run ${command('sync join')} on those, or ${command('config set sync.name NAME --scope project')} on each.`;
    case 'join-team':
      return `Run ${command('team join URL SPACE')}.`;
    case 'leave-team':
      return `Run ${command('team leave')} first.`;
    case 'list-shared-notes':
      return `${command('team list')} shows what is shared.`;
  }
}

/** A message and its fix as plain text, for the terminal, hooks, MCP and HTTP errors. */
export function withFix(message: string, fix: Fix | undefined): string {
  return fix ? `${message}${message.endsWith('\n') ? '' : ' '}${describeFix(fix)}` : message;
}

/** `withFix` for a failure, a notice or anything else that holds a message and its fix. */
export function describeFailure({ message, fix }: { message: string; fix?: Fix }): string {
  return withFix(message, fix);
}

/** Why a weaker retriever was used, with its fix. Undefined if none was. */
export function describeFallback({
  fallback,
  fallbackFix,
}: {
  fallback?: string;
  fallbackFix?: Fix;
}): string | undefined {
  return fallback && withFix(fallback, fallbackFix);
}
