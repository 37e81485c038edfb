import "./memory.css";
import { Check, Pencil, Plus, Trash2 } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { acceptNote, editNote, forgetNote, readMemory, remember } from "../../src/client/memory.ts";
import { MEMORY_LIMITS, type Note as Entry, type NoteList, placeOfNote } from "../../src/protocol/memory.ts";
import type { Project } from "../../src/protocol/project.ts";
import type { Settings } from "../../src/protocol/settings.ts";
import { Pane } from "../shell/pane.tsx";
import { api } from "../state/api.ts";
import { projects, saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Switch } from "../ui/field.tsx";
import { dollars, plural } from "../ui/format.ts";
import { Note, Pending } from "../ui/states.tsx";
import { attempt, toast } from "../ui/toast.tsx";

export function MemoryView(): VNode {
  const [chosen, choose] = useState<string>();
  const [q, search] = useState("");
  // A search goes through every project.
  const project = q ? undefined : chosen ?? projects.value?.[0]?.id;
  const loaded = useLoad(() => readMemory(api, { project, q }), [project, q], "memory");
  const { lists = [], proposals = [], retros } = loaded.value ?? {};
  const shown = lists.filter(({ notes }) => !q || notes.length > 0);
  return (
    <Pane title="Memory" details={!!retros?.count && `${plural(retros.count, "retro")}, ${dollars(retros.costUsd)}`}>
      <div class="row wrap">
        <input
          class="input grow"
          type="search"
          aria-label="Search the notes"
          placeholder="Search the notes"
          value={q}
          onInput={(event) =>
            search(event.currentTarget.value)}
        />
        {project && (
          <select
            class="input"
            aria-label="Project"
            value={project}
            onChange={(e) => choose(e.currentTarget.value)}
          >
            {projects.value?.map(({ id, name }) => <option key={id} value={id}>{name}</option>)}
          </select>
        )}
      </div>
      {!loaded.value && <Pending {...loaded} />}
      {retros?.problem && <Note tone="warning" title="The latest retro failed">{retros.problem}</Note>}
      {proposals.length > 0 && (
        <section class="memory-list" aria-label="Waiting for you">
          <h3>Waiting for you</h3>
          <p class="faint">Drawn from sessions that read outsiders' text. No agent sees these until you keep them.</p>
          <ul class="panel">{proposals.map((note) => <Row key={note.id} note={note} proposed />)}</ul>
        </section>
      )}
      {shown.map((list) => <List key={list.path} list={list} />)}
      {q && loaded.value && shown.length + proposals.length === 0 && <p class="faint">No note holds those words.</p>}
      {settings.value && <Switches current={settings.value} />}
    </Pane>
  );
}

function List({ list }: { list: NoteList }): VNode {
  const [isAdding, setAdding] = useState(false);
  const title = placeOfNote(list);
  const add = (text: string): Promise<Entry> => remember(api, { text, list: list.list, project: list.project?.id });
  return (
    <section class="memory-list" aria-label={title}>
      <div class="row">
        <h3 class="grow" title={list.path}>{title}</h3>
        <Button kind="quiet" icon={Plus} label="Add a note" onClick={() => setAdding(true)} />
      </div>
      {list.problem && <Note tone="warning">{list.problem}</Note>}
      <ul class="panel">
        {list.notes.map((note) => <Row key={note.id} note={note} />)}
        {isAdding && <Editor text="" save={add} close={() => setAdding(false)} />}
        {!isAdding && list.notes.length === 0 && <li class="faint">Nothing yet</li>}
      </ul>
    </section>
  );
}

function Row({ note, proposed }: { note: Entry; proposed?: boolean }): VNode {
  const [isEditing, setEditing] = useState(false);
  const { id, text, session, list, project } = note;
  if (isEditing) return <Editor text={text} save={(next) => editNote(api, id, next)} close={() => setEditing(false)} />;
  async function forget(): Promise<void> {
    await forgetNote(api, id);
    const undo = { title: "Undo", run: () => remember(api, { text, list, project: project?.id }) };
    if (!proposed) toast("Forgot the note", { action: undo });
  }
  return (
    <li class="row">
      <span class="grow">
        {proposed && <span class="faint">{`${placeOfNote(note)}: `}</span>}
        {text.split(/`([^`]+)`/).map((part, at) => at % 2 ? <code key={at}>{part}</code> : part)}{" "}
        {session && <a class="faint" href={`#/s/${session}`}>{note.learned ? "learned" : "told"} in {session}</a>}
      </span>
      {proposed
        ? <Button icon={Check} onClick={() => acceptNote(api, id)}>Keep</Button>
        : <Button kind="quiet" icon={Pencil} label="Edit" onClick={() => setEditing(true)} />}
      <Button kind="quiet" icon={Trash2} label="Forget" onClick={forget} />
    </li>
  );
}

function Editor({ text, save, close }: { text: string; save(text: string): unknown; close(): void }): VNode {
  const [draft, setDraft] = useState(text);
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (await attempt(() => save(draft))) close();
  }
  return (
    <li>
      <form class="row" onSubmit={submit}>
        <input
          class="input grow"
          aria-label="Note"
          ref={(input) => input?.focus()}
          maxLength={MEMORY_LIMITS.noteChars}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
        />
        <button type="submit" class="button primary">Save</button>
        <Button kind="quiet" onClick={close}>Cancel</Button>
      </form>
    </li>
  );
}

function Switches({ current }: { current: Settings }): VNode {
  return (
    <div class="panel">
      <Switch
        label="Use memory"
        hint="Every agent is given your preferences and its project's notes"
        value={current.memory}
        onChange={(memory) => saveSettings({ memory })}
      />
      <Switch
        label="Learn from sessions"
        hint="The harness's cheapest model looks back on each one. Usage counts the cost"
        value={current.retros}
        onChange={(retros) => saveSettings({ retros })}
      />
    </div>
  );
}

export function ProjectMemory({ project }: { project: Project }): VNode {
  return (
    <div class="panel">
      <Switch
        label="Use memory here"
        hint="Off, its agents are given no notes, and nothing is learned from them"
        value={project.settings.memory !== false}
        onChange={(on) => api.updateProject(project.id, { settings: { memory: on ? null : false } })}
      />
    </div>
  );
}
