/** Gemini CLI's approval names only a plan's file, so the plan's text is pieced together from the calls that wrote it. */
import { join, win32 } from 'node:path';
import { type JsonObject, asObject, nonEmptyString } from '../../transcripts/json';
import { readMetadataText } from '../../transcripts/metadata-files';
import { outputsOf } from './content';

/** With no person there, a policy approves the plan and switches to YOLO mode. */
const APPROVAL = /^Plan approved\.(?! Switching to YOLO)/;

/** A call's use of a Markdown file. */
export interface PlanStep {
  file: string;
  /** The whole file after the call, if the call shows it. */
  text?: string;
  replaced?: { old: string; with: string };
  approved?: boolean;
}

export function planStepOf({ name, args, status, result, resultDisplay }: JsonObject): PlanStep | undefined {
  const { file_path, plan_filename, plan_path, content, old_string: old, new_string: next } = asObject(args);
  const file = win32.basename(nonEmptyString(file_path ?? plan_filename ?? plan_path) ?? '');
  if (status !== 'success' || !file.endsWith('.md')) return undefined;
  const [output = ''] = outputsOf(result);
  if (name === 'exit_plan_mode') return APPROVAL.test(output) ? { file, approved: true } : undefined;
  // The agent reads a plan again after the person has edited it.
  if (name === 'read_file') return /[\\/]plans[\\/]/.test(String(file_path)) ? { file, text: output } : undefined;
  if (name !== 'write_file' && name !== 'replace') return undefined;
  const text = nonEmptyString(asObject(resultDisplay).newContent) ?? nonEmptyString(content);
  return { file, text, ...(typeof old === 'string' && typeof next === 'string' && { replaced: { old, with: next } }) };
}

/**
 * The text that each approval was for. The file in `folder` alone holds the person's last edits, so it is used for an
 * approval unless the agent wrote to it afterwards.
 */
export async function approvedPlans(steps: PlanStep[], folder?: string): Promise<Map<PlanStep, string>> {
  const texts = new Map<string, string>();
  const plans = new Map<PlanStep, string>();
  for (const step of steps) {
    const { file, text, replaced } = step;
    const before = texts.get(file) ?? '';
    texts.set(file, text ?? (replaced ? before.replace(replaced.old, () => replaced.with) : before));
    if (!step.approved) continue;
    const untouched = folder && step === steps.findLast((other) => other.file === file);
    plans.set(step, (untouched && (await readMetadataText(join(folder, file)))) || before);
  }
  return plans;
}
