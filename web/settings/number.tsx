import type { VNode } from "preact";
import type { Settings } from "../../src/protocol/settings.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { TextField } from "../ui/field.tsx";

type Name = { [Key in keyof Settings]-?: NonNullable<Settings[Key]> extends number ? Key : never }[keyof Settings];

/** Emptied, it goes back to its default. */
export function NumberSetting(
  { name, ...texts }: { name: Name; label: string; hint: string; placeholder?: string },
): VNode {
  return (
    <TextField
      {...texts}
      type="number"
      value={`${settings.value![name] ?? ""}`}
      onChange={(text) => saveSettings({ [name]: text ? Number(text) : null })}
    />
  );
}
