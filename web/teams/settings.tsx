import type { VNode } from "preact";
import { listTemplates } from "../../src/client/teams.ts";
import { t, translated } from "../i18n/text.ts";
import { NumberSetting } from "../settings/number.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Badge } from "../ui/chip.tsx";

const CAPS = [
  ["maxHelpers", "Helpers at once", "Over all teams. The rest wait."],
  ["teamDepth", "Levels of helpers", "At 1, a helper has no helpers of its own."],
] as const;

export function TeamSettings(): VNode {
  const templates = useLoad(() => listTemplates(api), []).value;
  return (
    <>
      <div class="panel">
        {CAPS.map(([key, label, hint]) => <NumberSetting key={key} name={key} label={label} hint={hint} />)}
        {templates?.map(({ name, source, description, problem }) => (
          <div key={name} class="field">
            <div class="grow">
              <span class="field-label">{name}</span>
              <p class="faint verbatim">{problem ?? (source === "built-in" ? translated(description) : description)}</p>
            </div>
            <Badge tone={problem ? "danger" : "neutral"}>{problem ? "Unusable" : `${t(source)} role`}</Badge>
          </div>
        ))}
      </div>
      <p class="faint">
        Add and edit roles as subagent templates, under <a href="#/harness">Skills and MCP servers</a>.
      </p>
    </>
  );
}
