import type { VNode } from "preact";
import { listRecipes } from "../../src/client/recipes.ts";
import { addTrigger, changeTrigger } from "../../src/client/triggers.ts";
import type { Mode } from "../../src/protocol/session.ts";
import { DEFAULT_CAPS, EVENT_VALUES, ownTimeZone, type Trigger, type When } from "../../src/protocol/trigger.ts";
import { project } from "../launcher/choices.ts";
import { accepting, Entry, useDraft } from "../recipes/form.tsx";
import { MachineEntry, modeOptions, projectOptions, ValueEntries } from "../recipes/run.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { go } from "../state/route.ts";
import { openDialog } from "../ui/dialog.tsx";
import { FormDialog } from "../ui/form.tsx";
import { Note } from "../ui/states.tsx";

const KINDS = [["schedule", "On a schedule"], ["ci", "CI fails on a branch"], ["issue", "An issue gets a label"]];
const SCHEDULES = ["hourly", "every 15 minutes", "daily 09:00", "weekdays 09:00", "monday 09:00", "monthly"];
const STARTERS: Record<string, When["kind"]> = { "fix-ci": "ci", "fix-issue": "issue" };

export function newTrigger(recipe = ""): Promise<unknown> {
  return openDialog((close) => <Editor recipe={recipe} close={close} />);
}

export function editTrigger(trigger: Trigger): Promise<unknown> {
  return openDialog((close) => <Editor recipe={trigger.recipe} before={trigger} close={close} />);
}

function Editor({ before, close, ...start }: { recipe: string; before?: Trigger; close(): void }): VNode {
  const [draft, change] = useDraft({
    name: "",
    recipe: start.recipe,
    cwd: (before ? before.cwd : project.value?.path) ?? "",
    kind: STARTERS[start.recipe] ?? "schedule",
    schedule: "weekdays 09:00",
    branch: "main",
    label: "",
    ...before?.when,
    values: before?.values ?? {},
    timeZone: before?.timeZone ?? ownTimeZone(),
    mode: before?.mode ?? "",
    machine: before?.machine ?? "",
    cap: `${before?.dailyCap ?? ""}`,
  });
  const { kind, cwd, schedule, branch, label, timeZone, mode, cap } = draft;
  const recipes = useLoad(() => listRecipes(api, cwd || undefined), [cwd]).value ?? [];
  const recipe = recipes.find(({ name }) => name === draft.recipe);
  const names = recipe?.params.filter((param) => !EVENT_VALUES[kind].includes(param)) ?? [];
  const pinned = !before && recipe?.settings.project;

  async function submit(): Promise<unknown> {
    const request = {
      recipe: draft.recipe,
      when: kind === "schedule" ? { kind, schedule } : kind === "ci" ? { kind, branch } : { kind, label },
      values: Object.fromEntries(Object.entries(draft.values).filter(([name, value]) => value && names.includes(name))),
      timeZone,
      machine: kind === "schedule" ? draft.machine : "",
      mode: mode as Mode || null,
      dailyCap: cap ? Number(cap) : DEFAULT_CAPS[kind],
    };
    const place = { name: draft.name.trim() || undefined, cwd: pinned ? undefined : cwd || undefined };
    const saved = await accepting((confirm) =>
      before
        ? changeTrigger(api, before.name, { ...request, confirm })
        : addTrigger(api, { ...request, ...place, confirm })
    );
    if (saved) go("/triggers");
    return saved;
  }
  return (
    <FormDialog title={before ? `Edit ${before.name}` : "New trigger"} verb="Save" wide submit={submit} close={close}>
      <div class="form-grid">
        <Entry
          label="Recipe"
          required
          value={draft.recipe}
          options={[
            ["", "Choose…"],
            ...recipes.filter(({ problem }) =>
              !problem
            ).map(({ name }) => [name, name]),
          ]}
          onChange={(recipe) =>
            change({ recipe, kind: STARTERS[recipe] ?? kind })}
        />
        {!before && (
          <>
            <Entry
              label="Project"
              value={cwd}
              options={pinned ? [[cwd, pinned]] : projectOptions("No folder")}
              onChange={(cwd) => change({ cwd })}
            />
            <Entry
              label="Name"
              placeholder={draft.recipe}
              value={draft.name}
              onChange={(name) =>
                change({ name })}
            />
          </>
        )}
      </div>
      <div class="form-grid">
        <Entry
          label="When"
          value={kind}
          options={KINDS}
          onChange={(kind) =>
            change({ kind: kind as When["kind"] })}
        />
        {kind === "ci" && <Entry label="Branch" required value={branch} onChange={(branch) => change({ branch })} />}
        {kind === "issue" && <Entry label="Label" required value={label} onChange={(label) => change({ label })} />}
        {kind === "schedule" && (
          <>
            <Entry
              label="Schedule"
              required
              hint="In words, or as cron."
              suggestions={SCHEDULES}
              value={schedule}
              onChange={(schedule) => change({ schedule })}
            />
            <Entry
              label="Time zone"
              required
              suggestions={Intl.supportedValuesOf("timeZone")}
              value={timeZone}
              onChange={(timeZone) => change({ timeZone })}
            />
          </>
        )}
      </div>
      <div class="form-grid">
        {recipe && (
          <ValueEntries
            recipe={recipe}
            names={names}
            values={draft.values}
            onChange={(values) => change({ values })}
          />
        )}
      </div>
      <div class="form-grid">
        <Entry label="Mode" value={mode} options={modeOptions("The recipe's")} onChange={(mode) => change({ mode })} />
        {kind === "schedule" && (
          <MachineEntry
            value={draft.machine}
            unset="The recipe's"
            onChange={(machine) => change({ machine })}
          />
        )}
        <Entry
          label="Most launches a day"
          type="number"
          placeholder={`${DEFAULT_CAPS[kind]}`}
          value={cap}
          onChange={(cap) => change({ cap })}
        />
      </div>
      {kind !== "schedule" && (mode === "auto"
        ? (
          <Note tone="warning">
            In Full auto, what a stranger writes in an issue or a log can steer an agent that reaches whatever your
            account can.
          </Note>
        )
        : <p class="faint">Logs and outsiders' issues are quoted as untrusted, and run in Edits at most.</p>)}
    </FormDialog>
  );
}
