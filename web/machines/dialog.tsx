import "./machines.css";
import { FolderPlus, Plus } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import * as client from "../../src/client/machines.ts";
import { LOCAL, type Machine } from "../../src/protocol/machines.ts";
import type { Project } from "../../src/protocol/project.ts";
import { VERSION } from "../../src/protocol/version.ts";
import { t } from "../i18n/text.ts";
import { confirming } from "../launcher/consent.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { Dialog, isSure, openDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/field.tsx";
import { Failure, useSubmission } from "../ui/form.tsx";
import { Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { machines } from "./state.ts";

const TONES = { online: "success", connecting: "info", offline: "danger", stopped: "neutral" } as const;

export function showMachines(): Promise<void> {
  return openDialog((close) => (
    <Dialog title="Machines" close={close}>
      <MachineList />
    </Dialog>
  ));
}

export function MachineList(): VNode {
  return (
    <>
      {machines.value?.map((machine) => <MachinePanel key={machine.name} machine={machine} />)}
      <p class="faint">Add a computer that ssh reaches without a prompt. wisp installs itself there if need be.</p>
      <OneField label="ssh alias, or user@host" send={(host) => client.addMachine(api, { host })}>
        <Button type="submit" icon={Plus}>Add</Button>
      </OneField>
    </>
  );
}

/** A failure stays on the page, since ssh's errors are long and worth copying. */
function OneField(
  { label, send, children }: { label: string; send(text: string): Promise<unknown>; children: ComponentChildren },
): VNode {
  const [text, setText] = useState("");
  const { isBusy, error, run } = useSubmission();
  function submit(event: Event): void {
    event.preventDefault();
    run(() => send(text.trim()).then(() => setText("")));
  }
  return (
    <form class="stack" onSubmit={submit} aria-busy={isBusy}>
      <div class="row">
        <input
          class="input grow"
          aria-label={label}
          placeholder={label}
          required
          autocapitalize="off"
          spellcheck={false}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {children}
      </div>
      <Failure error={error} />
    </form>
  );
}

function MachinePanel({ machine }: { machine: Machine }): VNode {
  const { name, host, state, version, outdated, problem, activities, busy, harnesses, cloneDir } = machine;
  const control = (action: "connect" | "update" | "stop") => (): Promise<unknown> =>
    client.controlMachine(api, name, action);
  const facts = [
    host !== name && host,
    version && `wisp ${version}`,
    state === "online" && `${busy} at work`,
    state === "online" && (harnesses.map((harness) => harness.name).join(", ") || "no harness installed"),
  ];
  return (
    <section class="panel" aria-label={name}>
      <div class="machine stack">
        <div class="row">
          <strong class="truncate">{name}</strong>
          <Badge tone={TONES[state]}>{t(state)}</Badge>
        </div>
        <p class="faint">{activities.length > 0 ? `${activities.at(-1)}…` : facts.filter(Boolean).join(" · ")}</p>
        {problem && <p class="faint verbatim">{problem}</p>}
        <div class="row wrap">
          {state !== "online" && <Button onClick={control("connect")}>Connect</Button>}
          {outdated && <Button kind="primary" onClick={control("update")}>Update to {VERSION}</Button>}
          {state === "online" && <Button icon={FolderPlus} onClick={() => addFolder(name)}>Add a folder</Button>}
          {state === "online" && <Button onClick={control("stop")}>Stop wisp there</Button>}
          <Button kind="quiet" onClick={() => remove(name)}>Remove</Button>
        </div>
      </div>
      <TextField label="Clones go in" value={cloneDir} onChange={(dir) => client.setCloneDir(api, name, dir.trim())} />
    </section>
  );
}

async function remove(name: string): Promise<void> {
  const body = <p>Its sessions leave this queue. They stay on {name}, and so does its wisp.</p>;
  if (await isSure(`Remove ${name}?`, body, { title: "Remove it" })) await client.removeMachine(api, name);
}

function addFolder(machine: string): Promise<void> {
  return openDialog((close) => {
    async function add(path: string): Promise<void> {
      const project = await confirming((confirm) => client.addFolderOn(api, machine, { path, confirm }));
      if (!project) return;
      close();
      toast(project.project ? `It has joined ${project.name}` : `Added ${project.name} on ${machine}`);
    }
    return (
      <Dialog title={`Add a folder on ${machine}`} close={close}>
        <p class="faint">It joins the project with the same git origin.</p>
        <OneField label="Its path there, such as ~/src/app" send={add}>
          <Button type="submit" kind="primary">Add</Button>
        </OneField>
      </Dialog>
    );
  });
}

export function Checkouts({ project }: { project: Project }): VNode {
  const loaded = useLoad(() => client.listPlaces(api), [project.id, machines.value], "checkouts");
  const places = loaded.value?.find((each) => each.project === project.id);
  if (!places) return <Pending {...loaded} />;
  const unknown = machines.value?.filter(({ state }) => state !== "online").map(({ name }) => name) ?? [];
  return (
    <>
      <div class="panel">
        {places.checkouts.map(({ machine, path }) => (
          <div key={`${machine} ${path}`} class="field">
            <div class="grow">
              <span class="field-label">{machine === LOCAL ? "This computer" : machine}</span>
              <p class="faint truncate" title={path}>{path}</p>
            </div>
          </div>
        ))}
      </div>
      <p class="faint">
        {places.origin
          ? `Other machines know it as ${places.origin}, and clone it when they need it.`
          : "It has no git remote, so other machines cannot get it."}
        {unknown.length > 0 && ` Not connected: ${unknown.join(", ")}.`}
      </p>
    </>
  );
}
