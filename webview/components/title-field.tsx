import { useLayoutEffect, useRef } from 'preact/hooks';
import { LONGEST_TITLE_CHARS } from '../../sidecar/protocol/history';

interface TitleFieldProps {
  title: string;
  /** `title` is undefined if it did not change. `byKey` is false when editing ended by losing focus. */
  onDone: (title: string | undefined, byKey: boolean) => void;
}

/** Renames in place, as the Explorer does: Enter or leaving it keeps the text, and Escape drops it. */
export function TitleField({ title, onDone }: TitleFieldProps) {
  const field = useRef<HTMLInputElement>(null);
  const done = useRef(false);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);

  function finish(keep: boolean, byKey: boolean) {
    const typed = field.current?.value.trim();
    if (done.current) return;
    done.current = true;
    onDone(keep && typed && typed !== title ? typed : undefined, byKey);
  }

  return (
    <input
      ref={field}
      class="title-field"
      aria-label="Title. Enter keeps it, and Escape cancels."
      defaultValue={title}
      maxLength={LONGEST_TITLE_CHARS}
      onClick={(event) => event.stopPropagation()}
      onBlur={() => finish(true, false)}
      onKeyDown={(event) => {
        if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
        event.preventDefault();
        event.stopPropagation();
        finish(event.key === 'Enter', true);
      }}
    />
  );
}
