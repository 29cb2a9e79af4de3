import './tabs.css';

interface TabsProps<Id> {
  /** `fresh` makes the count a badge, for things that are new. */
  tabs: { id: Id; label: string; count?: string; fresh?: boolean }[];
  value: Id;
  onChange: (id: Id) => void;
}

/** A strip of tabs. It is one stop for the Tab key, and the arrows move within it. */
export function Tabs<Id extends string>({ tabs, value, onChange }: TabsProps<Id>) {
  function onKeyDown({ key, currentTarget: strip }: KeyboardEvent & { currentTarget: HTMLElement }) {
    const step = Number(key === 'ArrowRight') - Number(key === 'ArrowLeft');
    const next = strip.children[(tabs.findIndex(({ id }) => id === value) + step + tabs.length) % tabs.length];
    if (step === 0 || !(next instanceof HTMLElement)) return;
    next.focus();
    next.click();
  }
  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map(({ id, label, count, fresh }) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === value}
          tabIndex={id === value ? 0 : -1}
          onClick={() => onChange(id)}
        >
          {label} {count && <span class={fresh ? 'count fresh' : 'count'}>{count}</span>}
        </button>
      ))}
    </div>
  );
}
