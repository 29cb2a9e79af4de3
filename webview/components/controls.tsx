import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';

/** Without a label it is decoration, which a screen reader skips. */
export function Icon({ name, label, spin }: { name: string; label?: string; spin?: boolean }) {
  const className = `codicon codicon-${name}${spin ? ' spin' : ''}`;
  return label ? (
    <span class={className} role="img" aria-label={label} title={label} />
  ) : (
    <span class={className} aria-hidden="true" />
  );
}

interface Pressable {
  onPress: () => unknown;
  disabled?: boolean;
  /** For a button that is meant to be pressed in quick succession, such as one that steps through a list. */
  repeats?: boolean;
}

/**
 * A double click or a held key presses once, even if another button has taken this one's place by then. It uses
 * `aria-disabled`, so that a button that a press disables keeps the keyboard focus.
 */
const buttonProps = ({ onPress, disabled, repeats }: Pressable) => ({
  type: 'button' as const,
  'aria-disabled': disabled,
  onClick: ({ detail: clicks }: MouseEvent) => {
    if (!disabled && (repeats === true || clicks <= 1)) onPress();
  },
  onKeyDown: (event: KeyboardEvent) => {
    if (event.repeat && event.key === 'Enter' && !repeats) event.preventDefault();
  },
});

export function Button(
  props: Pressable & {
    look?: 'primary' | 'secondary' | 'link';
    icon?: string;
    describedBy?: string;
    children: ComponentChildren;
  },
) {
  const { look = 'secondary', icon, describedBy, children } = props;
  return (
    <button {...buttonProps(props)} class={look === 'link' ? 'link' : `button ${look}`} aria-describedby={describedBy}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton(props: Pressable & { icon: string; label: string }) {
  return (
    <button {...buttonProps(props)} class="icon-button" aria-label={props.label} title={props.label}>
      <Icon name={props.icon} />
    </button>
  );
}

interface Field<T> {
  label: string;
  value: T;
  onChange: (value: T) => unknown;
  disabled?: boolean;
}

export function Switch({ label, about, value, onChange, disabled }: Field<boolean> & { about?: string }) {
  const id = useId();
  return (
    <div class="switch-row">
      <button
        {...buttonProps({ onPress: () => onChange(!value), disabled })}
        id={id}
        class="switch"
        role="switch"
        aria-checked={value}
        aria-describedby={about && `${id}-about`}
      />
      <div>
        <label for={id}>{label}</label>
        {about && (
          <div id={`${id}-about`} class="muted">
            {about}
          </div>
        )}
      </div>
    </div>
  );
}

export function Select<T extends string>({
  label,
  value,
  options,
  onChange,
  disabled,
}: Field<T> & { options: readonly (readonly [value: T, label: string])[] }) {
  const choose = (index: number) => options[index] && onChange(options[index][0]);
  return (
    <span class="select">
      <select
        aria-label={label}
        value={value}
        disabled={disabled}
        onChange={({ currentTarget }) => void choose(currentTarget.selectedIndex)}
      >
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}
