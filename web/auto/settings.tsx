import { RefreshCw, Sparkles } from "lucide";
import type { VNode } from "preact";
import { autoOverview, resetAuto } from "../../src/client/auto.ts";
import type { AutoModel, Tier } from "../../src/protocol/auto.ts";
import { NumberSetting } from "../settings/number.tsx";
import { api } from "../state/api.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { go } from "../state/route.ts";
import { Button } from "../ui/button.tsx";
import { choose } from "../ui/dialog.tsx";
import { Select, Switch } from "../ui/field.tsx";
import { clock, plural } from "../ui/format.ts";
import { Note, Pending } from "../ui/states.tsx";

export function AutoSettings(): VNode {
  const current = settings.value!;
  const toggle = (
    key: "autoTests" | "autoBaseline" | "autoHandOver" | "autoBestOfTwo",
    label: string,
    hint: string,
  ): VNode => (
    <Switch
      label={label}
      hint={hint}
      value={current[key]}
      onChange={(isOn) => saveSettings({ [key]: isOn })}
    />
  );
  return (
    <>
      <div class="panel">
        {toggle("autoTests", "Run the tests", "After a run, before it reaches the queue.")}
        <NumberSetting name="autoTestSeconds" label="Time limit for the tests" hint="Seconds, for one run of them." />
        {toggle("autoBaseline", "Compare with the base commit", "So that old and flaky failures blame nobody.")}
        <Select
          label="Send new failures back"
          hint="To the same agent."
          value={`${current.autoRepairs}`}
          options={{ 0: "Never", 1: "Once", 2: "Twice" }}
          onChange={(rounds) => saveSettings({ autoRepairs: Number(rounds) })}
        />
        {toggle("autoHandOver", "Hand over", "A stronger model takes up a failed task, in a worktree of its own.")}
        {toggle("autoBestOfTwo", "Best of two", "For Best, two candidates run at once. It costs about twice as much.")}
      </div>
      <Models />
    </>
  );
}

function Models(): VNode {
  const loaded = useLoad(() => autoOverview(api), [], "settings");
  if (!loaded.value) return <Pending {...loaded} />;
  const { models, resting } = loaded.value;
  async function forget(): Promise<void> {
    const choices = [{ title: "Forget", value: true, kind: "danger" as const }];
    if (
      !await choose("Forget what Auto has learned?", "Every model goes back to what is assumed of its tier.", choices)
    ) return;
    await resetAuto(api);
    loaded.reload();
  }
  return (
    <>
      {resting.map(({ agent, cause, until }) => (
        <Note key={agent} tone="warning">
          {agent} {cause === "limit" ? "is at its limit" : "is not signed in"}, and rests until {clock(until)}.
        </Note>
      ))}
      {models.length > 0 && (
        <div class="panel">
          {models.map((model) => <ModelTier key={`${model.agent}:${model.family}`} {...model} />)}
        </div>
      )}
      <div class="row wrap">
        <Button icon={Sparkles} onClick={() => go("/auto")}>Explain a pick</Button>
        <Button icon={RefreshCw} onClick={() => autoOverview(api, { refresh: true }).then(loaded.reload)}>
          List models again
        </Button>
        <Button kind="quiet" onClick={forget}>Forget what it learned</Button>
      </div>
    </>
  );
}

function ModelTier({ agent, family, tier, excluded, tasks }: AutoModel): VNode {
  const key = `${agent}:${family}`;
  function change(next: Tier | "excluded"): Promise<void> {
    const { autoExclude, autoTiers } = settings.value!;
    if (next === "excluded") return saveSettings({ autoExclude: [...autoExclude, key] });
    if (autoExclude.includes(agent)) {
      throw new Error(`All of ${agent} is excluded. Change that with wisp config set autoExclude`);
    }
    return saveSettings({
      autoExclude: autoExclude.filter((name) => name !== key && name !== family),
      autoTiers: next === tier ? autoTiers : { ...autoTiers, [key]: next },
    });
  }
  return (
    <Select<Tier | "excluded">
      label={key}
      hint={tasks > 0 ? `Learned from ${plural(tasks, "task")}` : "No record yet"}
      value={excluded ? "excluded" : tier}
      options={{ frontier: "Frontier", everyday: "Everyday", small: "Small", excluded: "Never pick" }}
      onChange={change}
    />
  );
}
