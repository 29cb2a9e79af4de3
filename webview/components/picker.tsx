import { useId } from 'preact/hooks';
import { Icon } from './controls';

/** A field that looks like a select, and opens one of the editor's quick picks. */
export function Picker({ label, value, onPress }: { label: string; value: string; onPress: () => unknown }) {
  const id = useId();
  return (
    <div class="field">
      <span id={`${id}-label`}>{label}</span>
      <button
        type="button"
        class="picker"
        id={id}
        aria-labelledby={`${id}-label ${id}`}
        aria-haspopup="dialog"
        onClick={() => void onPress()}
      >
        <span>{value}</span>
        <Icon name="chevron-down" />
      </button>
    </div>
  );
}
