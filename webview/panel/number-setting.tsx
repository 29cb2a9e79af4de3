import { useId, useState } from 'preact/hooks';
import { failureOf } from '../../sidecar/protocol/errors';
import type { SettingName, SettingValues } from '../../sidecar/protocol/settings';
import { Callout } from '../components/status-messages';
import type { PanelSettings, SettingReach } from './use-settings';

type NumberSettingName = { [Name in SettingName]: SettingValues[Name] extends number ? Name : never }[SettingName];

interface NumberSettingProps {
  settings: PanelSettings;
  name: NumberSettingName;
  where: SettingReach;
  label: string;
  disabled?: boolean;
}

/**
 * A setting's field, saved on blur or Enter. It then shows the value in effect: the default if it was left empty, and the
 * earlier one, with the reason, if the sidecar refused it.
 */
export function NumberSetting({ settings, name, where, label, disabled }: NumberSettingProps) {
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();
  const id = useId();

  async function save(text: string) {
    try {
      if (text !== '' && !Number.isFinite(Number(text)))
        setRefusal(`Not saved: "${text}" is not a number. Use digits, and a point for a fraction.`);
      else {
        await settings.save(name, text === '' ? undefined : Number(text), where);
        setRefusal(undefined);
      }
    } catch (error) {
      setRefusal(`Not saved: ${failureOf(error).message}`);
    }
    // What has been typed since stays.
    setTyped((latest) => (latest?.trim() === text ? undefined : latest));
  }

  return (
    <>
      <label class="field">
        <span>{label}</span>
        <input
          type="text"
          inputMode="decimal"
          disabled={disabled}
          aria-describedby={refusal && id}
          value={typed ?? settings.values[name]}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onChange={({ currentTarget }) => void save(currentTarget.value.trim())}
        />
      </label>
      {refusal && (
        <div id={id} class="refusal">
          <Callout tone="error">{refusal}</Callout>
        </div>
      )}
    </>
  );
}
