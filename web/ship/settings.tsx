import type { VNode } from "preact";
import { NumberSetting } from "../settings/number.tsx";
import { saveSettings, settings } from "../state/catalog.ts";
import { Switch } from "../ui/field.tsx";

const SWITCHES = [
  ["autoFixConflicts", "Auto-fix PR conflicts", "Brings the base in, and has the agent resolve what conflicts"],
  ["autoFixChecks", "Auto-fix failed checks", "Sends their logs to the agent once every check has finished"],
  ["autoFixReviews", "Address review comments", "Only from people with write access to the repository"],
] as const;

export function PullRequestSettings(): VNode {
  const current = settings.value!;
  return (
    <div class="panel">
      {SWITCHES.map(([key, label, hint]) => (
        <Switch
          key={key}
          label={label}
          hint={hint}
          value={current[key]}
          onChange={(on) => saveSettings({ [key]: on })}
        />
      ))}
      <NumberSetting
        name="autoFixRetries"
        label="Tries for each pull request"
        hint="Outside Full auto, you approve each fix before it is pushed"
      />
    </div>
  );
}
