interface SearchProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** Enter and the down arrow go on to the results. */
  onLeave: () => void;
}

const LONGEST_QUERY_CHARS = 2000;

/** The box above a list. Escape empties it. */
export function SearchBox({ label, value, onChange, onLeave }: SearchProps) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === 'ArrowDown' || event.key === 'Enter') onLeave();
    else if (event.key === 'Escape' && value !== '') onChange('');
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <input
      type="text"
      role="searchbox"
      aria-label={label}
      placeholder={label}
      maxLength={LONGEST_QUERY_CHARS}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
