import { HardDrive } from "lucide";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { decideSetup, projectSetup } from "../../src/client/ready.ts";
import type { Project } from "../../src/protocol/project.ts";
import { ITEM_HELP, ITEM_NAMES, type ItemName, originText, type SetupItem } from "../../src/protocol/ready.ts";
import { NumberSetting } from "../settings/number.tsx";
import { api } from "../state/api.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { go } from "../state/route.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { Select, TextField } from "../ui/field.tsx";
import { Note, Pending } from "../ui/states.tsx";
import { attempt } from "../ui/toast.tsx";

const LABELS: Record<ItemName, string> = {
  setup: "Setup",
  run: "Run",
  test: "Test",
  teardown: "Teardown",
  env: "Variables",
};

export function Worktrees(): VNode {
  const { worktreesDir = "" } = settings.value!;
  return (
    <>
      <div class="panel">
        <NumberSetting name="maxHeavyJobs" label="Installs and tests at once" hint="The rest wait their turn." />
        <NumberSetting
          name="reclaimHours"
          label="Reclaim finished worktrees after"
          hint="Hours. The work is saved first. 0 keeps them."
        />
        <TextField
          label="Folder for new worktrees"
          placeholder="wisp's data folder"
          value={worktreesDir}
          onChange={(text) => saveSettings({ worktreesDir: text || null })}
        />
      </div>
      <Button icon={HardDrive} onClick={() => go("/disk")}>Disk use</Button>
    </>
  );
}

export function Commands({ project }: { project: Project }): VNode {
  const { id, git, settings: { spare } } = project;
  const loaded = useLoad(() => projectSetup(api, id), [id], "projects");
  if (!loaded.value) return <Pending {...loaded} />;
  const { items, problem } = loaded.value;
  return (
    <>
      {problem && <Note tone="danger">{problem}</Note>}
      <div class="panel">
        {ITEM_NAMES.map((name) => (
          <Item
            key={name}
            project={project}
            name={name}
            item={items.find((item) => item.name === name)}
          />
        ))}
        {git && (
          <Select
            label="Spare worktree"
            hint="Made and set up ahead of time, so that a task starts at once."
            value={spare === undefined ? "" : spare ? "yes" : "no"}
            options={{ "": "Where it pays", yes: "Always", no: "Never" }}
            onChange={(next) => api.updateProject(id, { settings: { spare: next ? next === "yes" : null } })}
          />
        )}
      </div>
    </>
  );
}

function Item({ project, name, item }: { project: Project; name: ItemName; item?: SetupItem }): VNode {
  const [text, setText] = useState(item?.text ?? "");
  useEffect(() => setText(item?.text ?? ""), [item?.text]);
  const save = (text: string | null): Promise<unknown> => api.updateProject(project.id, { settings: { [name]: text } });
  const decide = (accept: boolean): Promise<unknown> => decideSetup(api, project.id, { ...item!, accept });
  const isOthers = !!item && item.source !== "user" && text === item.text;
  const label = LABELS[name];
  return (
    <div class="field command-field" role="group" aria-label={label}>
      <div class="row wrap">
        <span class="grow">
          <span class="field-label">{label}</span>
          <span class="faint">{ITEM_HELP[name]}.</span>
        </span>
        {isOthers && <Badge tone={item.status === "accepted" ? "success" : "warning"}>{statusText(item)}</Badge>}
        {isOthers && item.status !== "accepted" && <Button onClick={() => decide(true)}>Accept</Button>}
        {isOthers && item.status === "accepted" && <Button kind="quiet" onClick={() => decide(false)}>Revoke</Button>}
        {project.settings[name] !== undefined && <Button kind="quiet" onClick={() => save(null)}>Reset</Button>}
      </div>
      <textarea
        class="input"
        aria-label={name === "env" ? "Lines of variables" : `${label} command`}
        rows={text.split("\n").length}
        placeholder="None"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onChange={(event) => attempt(() => save(event.currentTarget.value))}
      />
    </div>
  );
}

function statusText(item: SetupItem): string {
  return `${item.status === "accepted" ? "In use" : "Not in use"}, ${originText(item)}`;
}
