import "./instructions.css";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { joinWords, splitArguments } from "../../src/protocol/instructions.ts";
import type { Project } from "../../src/protocol/project.ts";
import type { Patch, ProjectSettings } from "../../src/protocol/settings.ts";
import { api } from "../state/api.ts";
import { installedHarnesses, saveSettings, settings } from "../state/catalog.ts";
import { TextField } from "../ui/field.tsx";
import { attempt } from "../ui/toast.tsx";

type Values = Pick<ProjectSettings, "instructions" | "also" | "extraArgs">;

export function Everywhere(): VNode {
  return <Fields values={settings.value!} save={saveSettings} />;
}

export function InProject({ project }: { project: Project }): VNode {
  return (
    <>
      <Fields values={project.settings} save={(settings) => api.updateProject(project.id, { settings })} />
      <p class="faint">These are added to those in Settings.</p>
    </>
  );
}

function Fields({ values, save }: { values: Values; save(patch: Patch<Values>): Promise<unknown> }): VNode {
  const { instructions = "", also = [], extraArgs = {} } = values;
  return (
    <div class="panel">
      <Lines
        label="Instructions"
        hint="Told to the agent on any harness. No file is put in the worktree."
        placeholder="Write tests first. Never touch the migrations."
        value={instructions}
        onChange={(text) => save({ instructions: text.trim() ? text : null })}
      />
      <Lines
        label="Related folders"
        hint="One a line. Agents may read and edit them directly."
        placeholder="~/code/shared-types"
        value={also.join("\n")}
        onChange={(text) => save({ also: text.split("\n").map((line) => line.trim()).filter(Boolean) })}
      />
      {installedHarnesses().map(({ id, name }) => (
        <TextField
          key={id}
          label={`Arguments for ${name}`}
          hint="Added to its command line."
          value={joinWords(extraArgs[id] ?? [])}
          onChange={(line) => save({ extraArgs: { ...extraArgs, [id]: splitArguments(line) } })}
        />
      ))}
    </div>
  );
}

interface LinesProps {
  label: string;
  hint: string;
  placeholder: string;
  value: string;
  onChange(text: string): Promise<unknown>;
}

/** Saves when the focus leaves. Text that is refused stays, to be put right. */
export function Lines({ label, hint, placeholder, value, onChange }: LinesProps): VNode {
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  return (
    <label class="field lines-field">
      <span>
        <span class="field-label">{label}</span>
        <span class="faint">{hint}</span>
      </span>
      <textarea
        class="input"
        rows={2}
        placeholder={placeholder}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onChange={(event) => attempt(() => onChange(event.currentTarget.value))}
      />
    </label>
  );
}
