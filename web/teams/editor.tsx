import "./teams.css";
import { Plus, X } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { listTemplates } from "../../src/client/teams.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import type { Project } from "../../src/protocol/project.ts";
import { type Member, TEAM_LIMITS } from "../../src/protocol/team.ts";
import { api } from "../state/api.ts";
import { installedHarnesses } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, openDialog } from "../ui/dialog.tsx";
import { members } from "./feature.tsx";

export function editTeam(project: Project | undefined): Promise<unknown> {
  return openDialog((close) => <Editor project={project} close={close} />);
}

function Editor({ project, close }: { project?: Project; close(): void }): VNode {
  const templates = useLoad(() => listTemplates(api, project?.path), []).value ?? [];
  const roles = templates.filter(({ problem }) => !problem).map(({ name }) => name);
  const all = members.value;
  const harnesses = installedHarnesses();
  return (
    <Dialog title="Team" shape="wide" close={close}>
      <p class="faint">
        The agent can hand tasks to these helpers. They work in parallel, and their edits land in its files.
      </p>
      {all.map((member, at) => (
        <MemberRow
          key={at}
          member={member}
          roles={roles}
          onChange={(change) => members.value = all.with(at, { ...member, ...change })}
          onRemove={() => members.value = all.toSpliced(at, 1)}
        />
      ))}
      <div class="row wrap dialog-buttons">
        <Button
          icon={Plus}
          disabled={all.length >= TEAM_LIMITS.members || harnesses.length === 0}
          onClick={() => members.value = [...all, { agent: harnesses.at(-1)!.id }]}
        >
          Add a member
        </Button>
        <span class="grow" />
        <Button kind="primary" onClick={() => close()}>Done</Button>
      </div>
    </Dialog>
  );
}

interface RowProps {
  member: Member;
  roles: string[];
  onChange(change: Partial<Member>): void;
  onRemove(): void;
}

function MemberRow({ member, roles, onChange, onRemove }: RowProps): VNode {
  const { agent, model = "", count = 1, role = "", purpose = "" } = member;
  const models = useLoad(() => api.models(agent), [agent]).value ?? [];
  const counts = Array.from({ length: TEAM_LIMITS.count }, (_, at) => `${at + 1}`);
  return (
    <div class="team-member panel" role="group" aria-label="Member">
      <Choice
        label="Harness"
        value={agent}
        options={installedHarnesses().map(({ id, name }) => [id, name])}
        onChange={(agent) => onChange({ agent, model: undefined })}
      />
      <Choice
        label="Model"
        value={model}
        options={[["", "Default"], ...models.filter(({ id }) => id !== "default").map(({ id, name }) => [id, name])]}
        onChange={(model) => onChange({ model: model || undefined })}
      />
      <Choice
        label="At once"
        value={`${count}`}
        options={counts.map((each) => [each, `×${each}`])}
        onChange={(count) => onChange({ count: Number(count) })}
      />
      <Choice
        label="Role"
        value={role}
        options={[["", "Any"], ...roles.map((name) => [name, name])]}
        onChange={(role) => onChange({ role: role || undefined })}
      />
      <Labelled label="For">
        <input
          class="input"
          placeholder="tests, docs, reviews…"
          maxLength={LIMITS.titleChars}
          value={purpose}
          onInput={({ currentTarget: { value } }) => onChange({ purpose: value.trimStart() || undefined })}
        />
      </Labelled>
      <Button kind="quiet" icon={X} label="Remove this member" onClick={onRemove} />
    </div>
  );
}

function Labelled({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label>
      <span class="faint">{label}</span>
      {children}
    </label>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  /** Each value with its name. */
  options: string[][];
  onChange(value: string): void;
}

function Choice({ label, value, options, onChange }: ChoiceProps): VNode {
  // What was chosen earlier may have gone since, and must still show, since the launch will be refused for it.
  const shown = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <Labelled label={label}>
      <select class="input" value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {shown.map(([each, name]) => <option key={each} value={each}>{name}</option>)}
      </select>
    </Labelled>
  );
}
