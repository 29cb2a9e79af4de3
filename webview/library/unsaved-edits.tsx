import { Button } from '../components/controls';
import { Callout } from '../components/status-messages';
import type { NoteRef } from '../shared/messages';
import { noteDrafts, useDrafts } from './drafts';

/** Leads back to each edit that was left unsaved, except that of the note in view. */
export function UnsavedEdits({ except, onOpen }: { except?: NoteRef; onOpen: (note: NoteRef) => void }) {
  const drafts = useDrafts(noteDrafts);
  const inView = except && drafts.get(except);
  return (
    <>
      {drafts
        .all()
        .filter((draft) => draft !== inView)
        .map(({ where }) => (
          <Callout key={JSON.stringify(where)} tone="info">
            Your edit of “{where.name}” is not saved.{' '}
            <Button look="link" onPress={() => onOpen(where)}>
              Continue
            </Button>{' '}
            ·{' '}
            <Button look="link" onPress={() => drafts.set(where, undefined)}>
              Discard
            </Button>
          </Callout>
        ))}
    </>
  );
}
