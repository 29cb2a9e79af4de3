import { stripVTControlCharacters } from 'node:util';
import { WaymarkError } from '../../protocol/errors';
import { SEAT_AGENT_NAMES, type SeatAgent } from '../../protocol/seat-agents';
import { scrub } from '../../text/scrub';
import { shorten } from '../../text/shorten';
import type { ProgramResult } from './workspace';

const QUOTE_CHARS = 300;
const OWED = 'Turns stay owed.';
const ANOTHER = { action: 'choose-distiller' } as const;

/** How the agents word each kind of failure, with the HTTP status in front where they give one. */
const SIGNS = {
  limit: /^(?:402|429)\b|status:? (?:402|429)\b|usage.limit|rate.limit|quota|out of credits/i,
  login: /^401\b|status:? 401\b|unauthori[sz]ed|authenticat|refresh token|(?:log|sign).?in again|not logged in/i,
  context: /context.(?:window|length)|prompt is too long|token limit/i,
  rejected: /^40\d\b|status:? 40\d\b|not supported|invalid.request/i,
  network: /connect|network|ENOTFOUND|certificate|sending request|routing discovery|dns error|timed out/i,
};

/** The errors of one agent. */
export function agentFailures(agent: SeatAgent) {
  const name = SEAT_AGENT_NAMES[agent];
  const quote = (said: string) => {
    const line = shorten(scrub(stripVTControlCharacters(said)).replace(/\s+/g, ' ').trim(), QUOTE_CHARS);
    return line ? ` It said: "${line}"` : '';
  };
  const unconfined = (reason: string) =>
    new WaymarkError('agent-unusable', `${name} is refused as a distiller, since ${reason}`, {
      action: 'update-agent',
      agent,
    });
  const noLogin = (problem: string) => new WaymarkError('model-login', problem, { action: 'log-in', agent });
  const limit = (said: string) =>
    new WaymarkError(
      'model-quota',
      `${name} has reached its plan's usage limit.${quote(said)} Turns stay owed until it resets, or you choose another distiller.`,
      ANOTHER,
    );

  /** Classifies what the agent said about a call that failed. */
  function failed(said: string, status?: number): WaymarkError {
    const shows = (sign: keyof typeof SIGNS) => SIGNS[sign].test(`${status ?? ''} ${said}`);
    if (shows('limit')) return limit(said);
    if (shows('login')) return noLogin(`${name}'s login has lapsed. ${OWED}${quote(said)}`);
    if (shows('context')) return new WaymarkError('model-context', `The turns are too long for ${name}.`, ANOTHER);
    if (shows('rejected'))
      return new WaymarkError('model-rejected', `${name}'s provider refused the call.${quote(said)}`, ANOTHER);
    if (shows('network')) return new WaymarkError('model-network', `${name} could not reach its model.${quote(said)}`);
    return new WaymarkError('model-server', `${name} failed. Try again later.${quote(said)}`);
  }

  /** For a program that ended without an answer. */
  function exited({ code, stderr }: Omit<ProgramResult, 'stdout'>): WaymarkError {
    const refusal = /^.*(?:unknown (?:option|configuration field|feature)|unexpected argument|unrecognized).*$/im;
    const [line] = refusal.exec(stderr) ?? [];
    if (line) return unconfined(`it lacks an option that confines it.${quote(line)}`);
    const message = `${name} ended without an answer, with exit code ${code ?? 'unknown'}.${quote(stderr.slice(-QUOTE_CHARS))}`;
    return new WaymarkError('agent-unusable', message, ANOTHER);
  }

  return {
    unconfined,
    exited,
    limit,
    failed,
    extraUsage: () =>
      new WaymarkError(
        'model-quota',
        `${name} has reached its plan's usage limit, and more calls would be billed as extra usage. ${OWED} Wait until it resets, or choose the seat again.`,
        ANOTHER,
      ),
    loggedOut: () => noLogin(`${name} is not logged in to a plan. A key in its environment or settings is never used.`),
    notAPlan: (payer: string) =>
      noLogin(`${name} would bill ${payer}, and an agent seat draws only on a plan. To pay by use, add a model.`),
    unknownModel: (model: string | undefined, offered: string[]) =>
      new WaymarkError(
        'model-rejected',
        `${name} offers ${model ? `no model "${model}"` : 'no small model, so name one'}. It has: ${offered.join(', ')}.`,
        ANOTHER,
      ),

    /** What a program printed. Throws if it failed. */
    outputOf(result: ProgramResult): string {
      if (result.code !== 0) throw exited(result);
      return result.stdout;
    },

    /** Finds the version in `text`, and throws if it is before `oldest`. */
    requireVersion(text: string, oldest: string): string {
      const [version] = /\d+\.\d+\.\d+/.exec(text) ?? [];
      if (version === undefined) throw unconfined('it does not say which version it is.');
      if (version.localeCompare(oldest, 'en', { numeric: true }) >= 0) return version;
      throw unconfined(
        `version ${version} cannot be relied on to run without tools, hooks and attachments. It needs ${oldest} or later.`,
      );
    },
  };
}
