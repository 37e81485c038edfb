import "../recipes/recipes.css";
import "./triggers.css";
import { Pause, Pencil, Play, Plus, Timer, Trash2 } from "lucide";
import type { VNode } from "preact";
import { changeTrigger, listTriggers, removeTrigger, runTrigger } from "../../src/client/triggers.ts";
import { MODE_NAMES } from "../../src/protocol/session.ts";
import { type Firing, type Trigger, TRIGGERS_TOPIC, whenText } from "../../src/protocol/trigger.ts";
import { t } from "../i18n/text.ts";
import { accepting } from "../recipes/form.tsx";
import { Pane } from "../shell/pane.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { openSession } from "../state/route.ts";
import { applied } from "../state/sessions.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { isSure } from "../ui/dialog.tsx";
import { clock } from "../ui/format.ts";
import { Empty, Note, Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { editTrigger, newTrigger } from "./editor.tsx";
import { Background } from "./settings.tsx";

const TONES = { launched: "success", skipped: "neutral", waiting: "warning", failed: "danger" } as const;

export function TriggersView(): VNode {
  const loaded = useLoad(() => listTriggers(api), [], TRIGGERS_TOPIC);
  return (
    <Pane title="Triggers" buttons={<Button icon={Plus} onClick={() => newTrigger()}>New trigger</Button>}>
      <div class="stack">
        {!loaded.value && <Pending {...loaded} />}
        {loaded.value?.length === 0 && (
          <Empty icon={Timer} title="No triggers">
            <p>A trigger launches a recipe on a schedule, when CI fails, or when an issue gets a label.</p>
          </Empty>
        )}
        {loaded.value?.map((trigger) => <Card key={trigger.name} trigger={trigger} />)}
        <Background />
      </div>
    </Pane>
  );
}

function Card({ trigger }: { trigger: Trigger }): VNode {
  const { name, recipe, cwd, mode, paused, nextAt, today, dailyCap, problem, history } = trigger;
  async function runNow(): Promise<void> {
    const { id, title } = await applied(runTrigger(api, name));
    toast(`Started ${title}`, { action: { title: "Open", run: () => openSession(id) } });
  }
  async function remove(): Promise<void> {
    const body = <p>Its history goes too. Its recipe and its sessions stay.</p>;
    if (await isSure(`Delete ${name}?`, body, { title: "Delete" })) await removeTrigger(api, name);
  }
  const toggle = (): Promise<unknown> => accepting((confirm) => changeTrigger(api, name, { paused: !paused, confirm }));
  const facts = [cwd?.split("/").at(-1), trigger.machine, mode && MODE_NAMES[mode], `${today} of ${dailyCap} today`]
    .filter(Boolean);
  const [latest, ...earlier] = history;
  return (
    <section class="panel trigger" aria-label={name}>
      <div class="listed">
        <div class="grow">
          <div class="row wrap">
            <h3>{name}</h3>
            {paused
              ? <Badge tone="warning">Paused</Badge>
              : <Badge tone="info">{nextAt ? `Next ${clock(nextAt)}` : "Watching"}</Badge>}
          </div>
          <p class="faint">Runs {recipe} {whenText(trigger)}</p>
          <p class="faint">{facts.join(" · ")}</p>
        </div>
        <div class="row">
          <Button onClick={runNow}>Run now</Button>
          <Button kind="quiet" icon={paused ? Play : Pause} label={paused ? "Resume" : "Pause"} onClick={toggle} />
          <Button kind="quiet" icon={Pencil} label="Edit" onClick={() => editTrigger(trigger)} />
          <Button kind="quiet" icon={Trash2} label="Delete" onClick={remove} />
        </div>
      </div>
      {problem && !paused && <Note tone="danger">{problem}</Note>}
      {latest && <Line firing={latest} />}
      {earlier.length > 0 && (
        <details>
          <summary class="firing faint">{earlier.length} earlier</summary>
          {earlier.map((firing) => <Line key={`${firing.at} ${firing.event}`} firing={firing} />)}
        </details>
      )}
    </section>
  );
}

function Line({ firing: { at, event, outcome, session, reason } }: { firing: Firing }): VNode {
  return (
    <div class="firing row wrap">
      <Badge tone={TONES[outcome]}>{t(outcome)}</Badge>
      <span class="grow">
        {session ? <a href={`#/s/${session}`}>{event}</a> : event}
        {reason && <span class="faint">{` · ${reason}`}</span>}
      </span>
      <span class="faint">{clock(at)}</span>
    </div>
  );
}
