import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { listRecipes, runRecipe } from "../../src/client/recipes.ts";
import { ANY, type Machine } from "../../src/protocol/machines.ts";
import { type Recipe, stepText } from "../../src/protocol/recipe.ts";
import { type Mode, MODE_NAMES } from "../../src/protocol/session.ts";
import { project } from "../launcher/choices.ts";
import { api } from "../state/api.ts";
import { projects } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { openSession } from "../state/route.ts";
import { applied } from "../state/sessions.ts";
import { openDialog } from "../ui/dialog.tsx";
import { FormDialog } from "../ui/form.tsx";
import { accepting, Entry, useDraft } from "./form.tsx";

/** The palette asks again with each key. */
const FRESH_MS = 2000;
let latest: { cwd?: string; at: number; recipes: Promise<Recipe[]> } | undefined;

/** The recipes that can be run in the launcher's project. */
export function recipesHere(): Promise<Recipe[]> {
  const cwd = project.value?.path;
  if (!latest || latest.cwd !== cwd || Date.now() - latest.at > FRESH_MS) {
    latest = { cwd, at: Date.now(), recipes: listRecipes(api, cwd) };
  }
  return latest.recipes;
}

export function forgetRecipes(): void {
  latest = undefined;
}

export function projectOptions(none: string): string[][] {
  return [...(projects.value ?? []).map(({ path, name }) => [path, name]), ["", none]];
}

export function modeOptions(unset: string): string[][] {
  return [["", unset], ...Object.entries(MODE_NAMES)];
}

/** It shows only once there is another machine. */
export function MachineEntry(props: { value?: string; unset: string; onChange(machine: string): void }): VNode | null {
  const { value, unset, onChange } = props;
  const machines = useLoad(() => api.call<Machine[]>("GET", "/api/machines"), []).value ?? [];
  if (machines.length === 0 && !value) return null;
  const options = [["", unset], ...machines.map(({ name }) => [name, name]), [ANY, "The least busy"]];
  return <Entry label="Machine" value={value} options={options} onChange={onChange} />;
}

interface ValuesProps {
  recipe: Recipe;
  names: string[];
  values: Record<string, string>;
  onChange(values: Record<string, string>): void;
}

export function ValueEntries({ recipe: { settings: { defaults = {} } }, names, values, onChange }: ValuesProps): VNode {
  const own = (record: Record<string, string>, name: string): string | undefined =>
    Object.hasOwn(record, name) ? record[name] : undefined;
  return (
    <>
      {names.map((name, at) => (
        <Entry
          key={name}
          label={name}
          value={own(values, name)}
          placeholder={own(defaults, name)}
          required={own(defaults, name) === undefined}
          autofocus={at === 0}
          onChange={(value) => onChange({ ...values, [name]: value })}
        />
      ))}
    </>
  );
}

export function askToRun(recipe: Recipe): Promise<unknown> {
  return openDialog((close) => <RunForm recipe={recipe} close={close} />);
}

function RunForm({ recipe, close }: { recipe: Recipe; close(): void }): VNode {
  const { name, source, summary, params, settings } = recipe;
  const [key] = useState(() => crypto.randomUUID());
  const [{ values, cwd, mode }, change] = useDraft({ values: {}, cwd: project.value?.path ?? "", mode: "" });
  async function submit(): Promise<unknown> {
    const request = { key, values, cwd: cwd || undefined, mode: mode as Mode || undefined, byHand: true };
    const session = await accepting((confirm) => applied(runRecipe(api, name, { ...request, confirm })));
    if (session) openSession(session.id);
    return session;
  }
  const place = settings.project ?? (source === "project" && project.value?.name);
  return (
    <FormDialog title={`Run ${name}`} verb="Run" submit={submit} close={close}>
      <p class="faint">{summary}</p>
      <ValueEntries recipe={recipe} names={params} values={values} onChange={(values) => change({ values })} />
      <div class="form-grid">
        <Entry
          label="Project"
          value={cwd}
          options={place ? [[cwd, place]] : projectOptions("No folder")}
          onChange={(cwd) => change({ cwd })}
        />
        <Entry label="Mode" value={mode} options={modeOptions("The recipe's")} onChange={(mode) => change({ mode })} />
      </div>
      {settings.worktree === false && <p class="faint">It works in your checkout itself.</p>}
      {settings.after && <p class="faint">After the merge: {settings.after.map(stepText).join(", then ")}</p>}
    </FormDialog>
  );
}
