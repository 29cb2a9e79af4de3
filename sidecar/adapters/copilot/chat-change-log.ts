/** Replays the change log that VS Code keeps a chat in. */
import { type JsonObject, isJsonObject, isList } from '../../transcripts/json';

const WHOLE_STATE = 0;
const SET = 1;
const APPEND = 2;
const DELETE = 3;

export function isWholeState(entry: JsonObject): entry is JsonObject & { v: JsonObject } {
  return entry.kind === WHOLE_STATE && isJsonObject(entry.v);
}

export function isChange(entry: JsonObject): entry is JsonObject & { k: unknown[] } {
  return (entry.kind === SET || entry.kind === APPEND || entry.kind === DELETE) && isList(entry.k);
}

/** A change to a missing path is dropped: the entry that created the path was damaged, and has its own warning. */
export function applyChange(
  state: JsonObject,
  { kind, k: path, v: value, i: keep }: JsonObject & { k: unknown[] },
): void {
  const parent = path.slice(0, -1).reduce(childOf, state);
  const step = path.at(-1);
  if (kind !== APPEND) {
    setChild(parent, step, kind === SET ? value : undefined);
    return;
  }
  const existing = childOf(parent, step);
  const list = isList(existing) ? existing : [];
  if (typeof keep === 'number' && keep >= 0) list.splice(keep);
  if (isList(value)) for (const item of value) list.push(item);
  setChild(parent, step, list);
}

function childOf(parent: unknown, step: unknown): unknown {
  if (isList(parent)) return typeof step === 'number' ? parent[step] : undefined;
  return isJsonObject(parent) && typeof step === 'string' && Object.hasOwn(parent, step) ? parent[step] : undefined;
}

function setChild(parent: unknown, step: unknown, value: unknown): void {
  if (isList(parent) && typeof step === 'number' && step >= 0 && step <= parent.length) parent[step] = value;
  else if (isJsonObject(parent) && typeof step === 'string' && step !== '__proto__') parent[step] = value;
}
