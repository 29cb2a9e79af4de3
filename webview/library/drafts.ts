import { useEffect, useState } from 'preact/hooks';
import type { NoteKind } from '../../sidecar/protocol/kinds';
import type { Note } from '../../sidecar/protocol/notes';
import type { NoteRef } from '../shared/messages';

/**
 * Unsaved edits, by note. They outlive their forms, so that going elsewhere loses no typing. They are kept in memory
 * only, since the editor's storage is out of reach when a note is forgotten.
 */
class Drafts<Draft> {
  private readonly drafts = new Map<string, Draft>();
  private readonly listeners = new Set<() => void>();

  get(note: NoteRef): Draft | undefined {
    return this.drafts.get(keyOf(note));
  }

  all(): Draft[] {
    return [...this.drafts.values()];
  }

  /** Undefined discards the draft. */
  set(note: NoteRef, draft: Draft | undefined): void {
    if (draft === undefined) this.drafts.delete(keyOf(note));
    else this.drafts.set(keyOf(note), draft);
    for (const listener of this.listeners) listener();
  }

  /** Returns the way to stop listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

const keyOf = ({ cwd, scope, name }: NoteRef) => JSON.stringify([scope === 'user' ? '' : cwd, name]);

export interface UnsavedNote {
  where: NoteRef;
  /** The note as it was when the edit began. */
  original: Note;
  fields: { body: string; description: string; kind: NoteKind };
}

export interface UnsavedRule {
  form: 'edit' | 'narrow';
  text: string;
}

export const noteDrafts = new Drafts<UnsavedNote>();
export const ruleDrafts = new Drafts<UnsavedRule>();

/** Draws the component again whenever one of the drafts changes. */
export function useDrafts<Draft>(drafts: Drafts<Draft>): Drafts<Draft> {
  const [, redraw] = useState({});
  useEffect(() => drafts.onChange(() => redraw({})), [drafts]);
  return drafts;
}
