import { ChevronRight, FolderPlus, Pin } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Project } from "../../src/protocol/project.ts";
import { type Mode, MODE_NAMES } from "../../src/protocol/session.ts";
import type { Patch, ProjectSettings } from "../../src/protocol/settings.ts";
import { forgetPicks } from "../launcher/choices.ts";
import { addFolder } from "../launcher/launcher.tsx";
import { RescanButton } from "../launcher/welcome.tsx";
import { agentEntries } from "../prompt/pickers.tsx";
import { api } from "../state/api.ts";
import { harnesses, projects, saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Button, CopyButton } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { Select, Switch, TextField } from "../ui/field.tsx";
import { Icon } from "../ui/icon.tsx";
import { NumberSetting } from "./number.tsx";

function Defaults(
  { value, unset, onChange }: {
    value: ProjectSettings;
    unset: string;
    onChange(patch: Patch<ProjectSettings>): Promise<unknown>;
  },
): VNode {
  const { agent = "", model = "" } = value;
  const entries = agentEntries();
  const models = useLoad(() => entries.find(({ id }) => id === agent)?.models(), [agent, entries.length]).value ?? [];
  const named = (current: string, all: { id: string; name: string }[]): Record<string, string> => ({
    ...current && { [current]: current },
    ...Object.fromEntries(all.map(({ id, name }) => [id, name])),
  });
  const change = (patch: Patch<ProjectSettings>): Promise<void> => onChange(patch).then(forgetPicks);
  return (
    <>
      <Select
        label="Default harness"
        value={agent}
        options={{ "": unset, ...named(agent, entries) }}
        onChange={(next) => change({ agent: next || null, model: null })}
      />
      {agent && (
        <Select
          label="Default model"
          value={model}
          options={{ "": "The harness's own", ...named(model, models) }}
          onChange={(next) => change({ model: next || null })}
        />
      )}
    </>
  );
}

export function Agents(): VNode {
  const current = settings.value!;
  return (
    <div class="panel">
      <Defaults value={current} unset="Automatic" onChange={saveSettings} />
      <Select<Mode | "">
        label="Default mode"
        hint="Full auto never asks, and reaches whatever your account can."
        value={current.mode ?? ""}
        options={{ "": "Ask me", ...MODE_NAMES }}
        onChange={(mode) => saveSettings({ mode: mode || null })}
      />
      <Switch
        label="Ask before edits"
        hint="In Edits, agents ask before they write files too."
        value={current.askBeforeEdits}
        onChange={(askBeforeEdits) => saveSettings({ askBeforeEdits })}
      />
      <NumberSetting name="maxRunning" label="Agents at once" hint="The rest wait in the queue." />
      <NumberSetting
        name="quietSeconds"
        label="Point out a silence after"
        hint="Seconds in which a working agent prints nothing."
      />
      <NumberSetting
        name="idleSeconds"
        label="Keep an idle agent for"
        hint="Seconds. A later follow-up starts it again."
      />
    </div>
  );
}

export function Harnesses(): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const all = harnesses.value ?? [];
  const found = all.filter(({ path, problem }) => path || problem);
  const shown = showsAll || found.length === 0 ? all : found;
  return (
    <>
      <div class="panel">
        {shown.map(({ id, name, path, installCommand, problem, untested }) => (
          <div key={id} class="field">
            <div class="grow">
              <span class="field-label">{name}</span>
              <p class={problem ? "faint" : "faint truncate"}>{problem ?? path ?? <code>{installCommand}</code>}</p>
            </div>
            {!path && <CopyButton text={installCommand} label={`Copy the command that installs ${name}`} />}
            {untested && <Badge>Untested</Badge>}
            {problem
              ? <Badge tone="warning">Cannot run</Badge>
              : <Badge tone={path ? "success" : "neutral"}>{path ? "Installed" : "Not installed"}</Badge>}
          </div>
        ))}
      </div>
      <div class="row wrap">
        <RescanButton />
        {shown.length < all.length && (
          <Button kind="quiet" onClick={() => setShowsAll(true)}>Show {all.length - shown.length} not installed</Button>
        )}
      </div>
    </>
  );
}

export function Projects(): VNode {
  return (
    <>
      <div class="panel">
        {projects.value?.map(({ id, name, path, pinned }) => (
          <a key={id} class="field" href={`#/projects/${id}`}>
            <div class="grow">
              <span class="field-label">{name}</span>
              <p class="faint truncate">{path}</p>
            </div>
            {pinned && <Badge icon={Pin}>Pinned</Badge>}
            <Icon of={ChevronRight} class="chevron" />
          </a>
        ))}
        {projects.value?.length === 0 && (
          <p class="field faint">A folder becomes a project when you add it, or run wisp in it.</p>
        )}
      </div>
      <Button icon={FolderPlus} onClick={addFolder}>Add a folder</Button>
    </>
  );
}

export function ProjectBasics({ project: { id, name, pinned, settings } }: { project: Project }): VNode {
  return (
    <div class="panel">
      <TextField label="Name" value={name} onChange={(name) => api.updateProject(id, { name })} />
      <Switch
        label="Pinned"
        hint="Keeps it first in the launcher."
        value={pinned}
        onChange={(pinned) => api.updateProject(id, { pinned })}
      />
      <Defaults
        value={settings}
        unset="As in Settings"
        onChange={(settings) => api.updateProject(id, { settings })}
      />
    </div>
  );
}

export function Rules({ project: { id, rules } }: { project: Project }): VNode {
  return (
    <div class="panel">
      {rules.map((rule) => (
        <div key={rule} class="field">
          <code class="grow verbatim">{rule}</code>
          <Button
            label={`Revoke ${rule}`}
            onClick={() => api.updateProject(id, { rules: rules.filter((other) => other !== rule) })}
          >
            Revoke
          </Button>
        </div>
      ))}
      {rules.length === 0 && <p class="field faint">Nothing yet. Choosing Always on an approval adds its rule here.</p>}
    </div>
  );
}
