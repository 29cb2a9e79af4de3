import type { Note } from '../../sidecar/protocol/notes';
import { parseEpisode } from '../../sidecar/text/episode-text';
import { describeStale } from '../../sidecar/wording/note-warnings';
import { run } from '../extension-api';
import { Button, Icon } from '../components/controls';
import { describeOutcome, OUTCOME_ICONS } from '../shared/labels';

/** An episode in full. One that the person has rewritten in another form is shown as its text. */
export function EpisodeAccount({ note, cwd }: { note: Note; cwd: string }) {
  const episode = parseEpisode(note.body);
  const [source] = note.sources;
  const place = source && { conversation: source.conversation, cwd };
  const parts = {
    Asked: episode?.asked,
    Account: episode?.account,
    Files: episode?.files,
    Left: episode?.left,
    'Since then': note.stale && describeStale(note.stale),
  };
  return (
    <>
      {episode ? (
        <div>
          <Icon name={OUTCOME_ICONS[episode.outcome]} /> <strong>{describeOutcome(episode.outcome)}</strong>
          <p>{episode.evidence}</p>
        </div>
      ) : (
        <p class="text">{note.body}</p>
      )}
      {Object.entries(parts).map(
        ([heading, text]) =>
          text && (
            <section key={heading}>
              <h2>{heading}</h2>
              <p>{text}</p>
            </section>
          ),
      )}
      {place && (
        <div class="row">
          <Button onPress={() => run('waymark.openConversation', { ...place, message: source.messages[0] })}>
            Open the Conversation
          </Button>
          <Button look="link" onPress={() => run('waymark.showHandoff', place)}>
            Show its handoff
          </Button>
        </div>
      )}
    </>
  );
}
