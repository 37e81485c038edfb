import type { VNode } from "preact";
import { addRecipe, changeRecipe, readRecipe, recipeFrom } from "../../src/client/recipes.ts";
import {
  parseStep,
  type Recipe,
  type RecipeContent,
  type RecipeFile,
  type RecipeSettings,
  stepText,
} from "../../src/protocol/recipe.ts";
import { paramsOf } from "../../src/protocol/recipe_template.ts";
import type { Mode, Session } from "../../src/protocol/session.ts";
import { agentEntries } from "../prompt/pickers.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { go } from "../state/route.ts";
import { openDialog } from "../ui/dialog.tsx";
import { FormDialog } from "../ui/form.tsx";
import { Note } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { Entry, useDraft } from "./form.tsx";
import { forgetRecipes, MachineEntry, modeOptions, projectOptions } from "./run.tsx";

type Start = Pick<Recipe, "name" | "prompt" | "settings">;

interface EditorProps {
  start: Start;
  /** What is being changed, unless it is new. */
  file?: RecipeFile;
  cwd?: string;
  close(): void;
}

export function newRecipe(cwd?: string, start: Start = { name: "", prompt: "", settings: {} }): Promise<unknown> {
  return openDialog((close) => <Editor start={start} cwd={cwd} close={close} />);
}

export async function editRecipe(name: string, cwd?: string): Promise<void> {
  const file = await readRecipe(api, name, cwd);
  // A form cannot hold a broken file, or a command of several lines.
  const needsText = file.problem || file.settings.after?.some((step) => stepText(step).includes("\n"));
  const View = needsText ? TextEditor : Editor;
  await openDialog((close) => <View start={file} file={file} cwd={cwd} close={close} />);
}

export async function saveAsRecipe({ id, title, project }: Session): Promise<void> {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.slice(0, 3).join("-").slice(0, 40) ?? "";
  await newRecipe(project?.path, { name, ...await recipeFrom(api, id) });
}

async function save(
  { file, cwd }: EditorProps,
  content: RecipeContent,
  { name = "", shared = false },
): Promise<Recipe> {
  const saved = file
    ? await changeRecipe(api, file.name, { cwd, content, revision: file.revision })
    : await addRecipe(api, { name, cwd, content, source: shared ? "project" : "personal" });
  forgetRecipes();
  toast(
    `Saved ${saved.name}`,
    location.hash === "#/recipes" ? {} : { action: { title: "Show", run: () => go("/recipes") } },
  );
  return saved;
}

function TextEditor(props: EditorProps): VNode {
  const { name, problem, text: before } = props.file!;
  const [{ text }, change] = useDraft({ text: before });
  return (
    <FormDialog
      title={`Edit ${name}`}
      verb="Save"
      wide
      submit={() => save(props, { text }, {})}
      close={props.close}
    >
      {problem && <Note tone="warning">{problem}</Note>}
      <Entry label="File" rows={16} autofocus value={text} onChange={(text) => change({ text })} />
    </FormDialog>
  );
}

function Editor(props: EditorProps): VNode {
  const { start, file, cwd, close } = props;
  const [{ name, prompt, shared, steps }, change] = useDraft({
    name: start.name,
    prompt: start.prompt,
    shared: file?.source === "project",
    steps: start.settings.after?.map(stepText).join("\n") ?? "",
  });
  const [settings, set] = useDraft<RecipeSettings>(start.settings);
  const { defaults = {}, worktree } = settings;
  const inWorktree = worktree !== false;
  const stepLines = steps.split("\n").filter((line) => inWorktree && line.trim());
  const params = paramsOf({ prompt: [prompt, inWorktree && settings.base].join("\n"), settings: {} });

  function submit(): Promise<Recipe> {
    const isUsed = ([param]: string[]): boolean => params.includes(param) || stepLines.join().includes(`{${param}}`);
    const all: RecipeSettings = {
      ...settings,
      project: shared ? undefined : settings.project,
      machine: shared ? undefined : settings.machine,
      base: inWorktree ? settings.base?.trim() : undefined,
      defaults: Object.fromEntries(Object.entries(defaults).filter(isUsed)),
      after: stepLines.map(parseStep),
    };
    const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== ""));
    return save(props, { prompt, settings: given }, { name: name.trim(), shared });
  }
  function setDefault(param: string, value: string): void {
    const { [param]: _, ...others } = defaults;
    set({ defaults: value ? { ...others, [param]: value } : others });
  }
  return (
    <FormDialog title={file ? `Edit ${name}` : "New recipe"} verb="Save" wide submit={submit} close={close}>
      {file?.source === "starter" && <p class="faint">This one comes with wisp. Saving makes your own copy.</p>}
      {!file && (
        <div class="form-grid">
          <Entry label="Name" required autofocus value={name} onChange={(name) => change({ name })} />
          <Entry
            label="Kept"
            value={shared ? "project" : ""}
            options={[["", "For me"], ...cwd ? [["project", `In ${cwd.split("/").at(-1)}, to commit`]] : []]}
            onChange={(where) => change({ shared: !!where })}
          />
        </div>
      )}
      <Entry
        label="Prompt"
        rows={6}
        required
        autofocus={!!file}
        hint="A {name} in braces is asked for when it runs."
        value={prompt}
        onChange={(prompt) => change({ prompt })}
      />
      <div class="form-grid">
        {params.map((param) => (
          <Entry
            key={param}
            label={`Default for {${param}}`}
            placeholder={defaults[param] === "" ? "Empty" : "None"}
            value={Object.hasOwn(defaults, param) ? defaults[param] : ""}
            onChange={(value) => setDefault(param, value)}
          />
        ))}
      </div>
      <Entry label="Description" value={settings.description} onChange={(description) => set({ description })} />
      <Who settings={settings} set={set} />
      <div class="form-grid">
        {!shared && (
          <Entry
            label="Project"
            value={settings.project}
            options={projectOptions("Wherever it is run")}
            onChange={(project) => set({ project })}
          />
        )}
        {!shared && (
          <MachineEntry
            value={settings.machine}
            unset="This computer"
            onChange={(machine) => set({ machine })}
          />
        )}
        <Entry
          label="Works in"
          value={inWorktree ? "" : "checkout"}
          options={[["", "A new worktree"], ["checkout", "Your checkout"]]}
          onChange={(where) => set({ worktree: where ? false : undefined })}
        />
        {inWorktree && (
          <Entry
            label="Base"
            placeholder="The current branch"
            suggestions={["default"]}
            value={settings.base}
            onChange={(base) => set({ base })}
          />
        )}
      </div>
      {inWorktree && (
        <Entry
          label="After the merge"
          rows={2}
          hint="One step a line: tag NAME, push, or run COMMAND."
          value={steps}
          onChange={(steps) => change({ steps })}
        />
      )}
    </FormDialog>
  );
}

function Who({ settings, set }: { settings: RecipeSettings; set(change: RecipeSettings): void }): VNode {
  const { agent, model, effort, mode } = settings;
  const models = useLoad(() => agentEntries().find(({ id }) => id === agent)?.models() ?? [], [agent]).value ?? [];
  const efforts = models.find(({ id, isDefault }) => model ? id === model : isDefault)?.efforts ?? [];
  const unset = ["", "Default"];
  return (
    <div class="form-grid">
      <Entry
        label="Harness"
        value={agent}
        options={[unset, ...agentEntries().map(({ id, name }) => [id, name])]}
        onChange={(agent) => set({ agent, model: undefined, effort: undefined })}
      />
      <Entry
        label="Model"
        value={model}
        options={[unset, ...models.filter(({ id }) => id !== "default").map(({ id, name }) => [id, name])]}
        onChange={(model) => set({ model, effort: undefined })}
      />
      <Entry
        label="Thinking"
        value={effort}
        options={[unset, ...efforts.map((each) => [each, each])]}
        onChange={(effort) => set({ effort })}
      />
      <Entry
        label="Mode"
        value={mode}
        options={modeOptions("Default")}
        onChange={(mode) => set({ mode: mode as Mode })}
      />
    </div>
  );
}
