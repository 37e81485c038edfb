import "./recipes.css";
import { Pencil, Play, Plus, Timer, Trash2 } from "lucide";
import type { VNode } from "preact";
import { listRecipes, removeRecipe } from "../../src/client/recipes.ts";
import { type Recipe, RECIPES_TOPIC } from "../../src/protocol/recipe.ts";
import { t } from "../i18n/text.ts";
import { project } from "../launcher/choices.ts";
import { Pane } from "../shell/pane.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { isSure } from "../ui/dialog.tsx";
import { Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { editRecipe, newRecipe } from "./editor.tsx";
import { askToRun, forgetRecipes } from "./run.tsx";

export function RecipesView(): VNode {
  const cwd = project.value?.path;
  const loaded = useLoad(() => listRecipes(api, cwd), [cwd], RECIPES_TOPIC);
  return (
    <Pane title="Recipes" buttons={<Button icon={Plus} onClick={() => newRecipe(cwd)}>New recipe</Button>}>
      <div class="stack">
        <p class="faint">Prompts with values to fill in. Run one here, from the search, or with wisp run.</p>
        {loaded.value && !loaded.error
          ? <div class="panel">{loaded.value.map((recipe) => <Row key={recipe.name} recipe={recipe} cwd={cwd} />)}</div>
          : <Pending {...loaded} />}
      </div>
    </Pane>
  );
}

function Row({ recipe, cwd }: { recipe: Recipe; cwd?: string }): VNode {
  const { name, source, params, summary, problem, path } = recipe;
  async function remove(): Promise<void> {
    if (await isSure(`Delete ${name}?`, <p>{path} goes to wisp's trash folder.</p>, { title: "Delete" })) {
      toast(`Deleted ${name}. A copy is in ${(await removeRecipe(api, name, cwd)).saved}`);
    }
    forgetRecipes();
  }
  const addTrigger = async (): Promise<unknown> => (await import("../triggers/editor.tsx")).newTrigger(name);
  return (
    <div class="listed" role="group" aria-label={name}>
      <div class="grow">
        <div class="row wrap">
          <h3>{name}</h3>
          {params.map((param) => <code key={param} class="faint">{`{${param}}`}</code>)}
          <Badge>{source === "project" ? project.value?.name : t(source)}</Badge>
          {problem && <Badge tone="danger">Unusable</Badge>}
        </div>
        <p class="faint">{problem ?? summary}</p>
      </div>
      <div class="row">
        <Button icon={Play} disabled={!!problem} onClick={() => askToRun(recipe)}>Run</Button>
        <Button kind="quiet" icon={Timer} label="Add a trigger" disabled={!!problem} onClick={addTrigger} />
        <Button kind="quiet" icon={Pencil} label="Edit" onClick={() => editRecipe(name, cwd)} />
        <Button kind="quiet" icon={Trash2} label="Delete" disabled={!path} onClick={remove} />
      </div>
    </div>
  );
}
