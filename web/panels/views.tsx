import { Pencil, Trash2 } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Panels } from "../../src/client/panels.ts";
import { firstLine } from "../../src/protocol/limits.ts";
import { machineOf } from "../../src/protocol/machines.ts";
import type { HarnessPanel } from "../../src/protocol/panels.ts";
import type { SessionProps } from "../feature.ts";
import { translated } from "../i18n/text.ts";
import { Pane } from "../shell/pane.tsx";
import { ProjectFilter } from "../shell/project_filter.tsx";
import { api } from "../state/api.ts";
import { installedHarnesses } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { go } from "../state/route.ts";
import { Button } from "../ui/button.tsx";
import { Badge, Chip } from "../ui/chip.tsx";
import { Note, Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { editTemplate, installSkill } from "./dialogs.tsx";
import { confirmThen, Item, Section, Toggle } from "./parts.tsx";
import { Servers } from "./servers.tsx";

export interface PanelProps {
  panel: HarnessPanel;
  panels: Panels;
  /** Reads the panel again once `change` is done: another machine's changes are not announced here. */
  act(change: Promise<unknown>): Promise<void>;
}

const FEW_MODELS = 6;

export function HarnessTab({ session }: SessionProps): VNode {
  return (
    <div class="harness-tab scroll">
      <Harness first={session.agent} place={{ session: session.id }} />
      {!machineOf(session.id) && (
        <div>
          <Button onClick={() => go("/trust")}>Always rules and the audit log</Button>
        </div>
      )}
    </div>
  );
}

export function HarnessView(): VNode {
  const [cwd, setCwd] = useState("");
  return (
    <Pane title="Skills and MCP servers" details={<ProjectFilter value={cwd} onChange={setCwd} />}>
      <Harness place={{ cwd: cwd || undefined }} />
    </Pane>
  );
}

function Harness({ first, place }: { first?: string; place: { session?: string; cwd?: string } }): VNode {
  const installed = installedHarnesses();
  const [picked, pick] = useState<string | undefined>(undefined);
  const agent = picked ?? first ?? installed.at(0)?.id;
  if (!agent) return <Note>No harness is installed. Settings says how to get one.</Note>;
  return (
    <div class="harness-panel">
      {installed.length > 1 && (
        <div class="row wrap">
          {installed.map(({ id, name }) => (
            <Chip key={id} pressed={id === agent} onClick={() => pick(id)}>{name}</Chip>
          ))}
        </div>
      )}
      <Sections
        key={`${agent} ${place.cwd}`}
        agent={agent}
        panels={new Panels(api, place)}
        isRemote={!!machineOf(place.session ?? "")}
      />
    </div>
  );
}

function Sections({ agent, panels, isRemote }: { agent: string; panels: Panels; isRemote: boolean }): VNode {
  const loaded = useLoad(() => panels.harness(agent), [], "panels");
  if (!loaded.value) return <Pending {...loaded} />;
  const props = { panel: loaded.value, panels, act: (change: Promise<unknown>) => change.then(loaded.reload) };
  return (
    <>
      {loaded.value.problems.map((problem) => <Note key={problem} tone="warning">{problem}</Note>)}
      <Skills {...props} />
      <Servers {...props} isRemote={isRemote} />
      <Plugins {...props} />
      <Templates {...props} />
      <Models {...props} />
    </>
  );
}

function Skills({ panel, panels, act }: PanelProps): VNode {
  const leaks = !panel.turnsOff.skills && panel.skills.some(({ enabled }) => !enabled);
  const remove = (name: string): unknown =>
    confirmThen(`Remove ${name}?`, "Its folder goes to wisp's trash.", "Remove it", () => act(panels.uninstall(name)));
  return (
    <Section
      title="Skills"
      empty={`${panel.name} has none here.`}
      button={<Button onClick={() => void act(installSkill(panels, panel))}>Install</Button>}
    >
      {panel.skills.map(({ name, description, scope, enabled, origin, problem }) => (
        <Item
          key={name}
          name={name}
          badge={scope === "project" ? scope : undefined}
          detail={problem ?? <span title={description}>{firstLine(description, 160)}</span>}
        >
          {origin && (
            <Button
              kind="quiet"
              icon={Trash2}
              label={`Remove ${name}`}
              onClick={() => remove(name)}
            />
          )}
          <Toggle
            label={name}
            on={enabled}
            set={(enabled) => act(panels.switch({ kind: "skill", name, enabled }))}
          />
        </Item>
      ))}
      {leaks && <p class="field faint">wisp no longer offers what is off, but {panel.name} may find it by itself.</p>}
    </Section>
  );
}

function Plugins({ panel: { agent, name, plugins, turnsOff }, panels, act }: PanelProps): VNode {
  return (
    <Section title="Plugins" empty={plugins ? `${name} has none here.` : `wisp cannot list the plugins of ${name}.`}>
      {plugins?.map(({ id, description, enabled, offInHarness }) => (
        <Item key={id} name={id} detail={description}>
          {offInHarness && <Badge>Off in its own settings</Badge>}
          {!offInHarness && turnsOff.plugins && (
            <Toggle
              label={id}
              on={enabled}
              set={(enabled) => act(panels.switch({ kind: "plugin", agent, name: id, enabled }))}
            />
          )}
        </Item>
      ))}
      {!!plugins?.length && !turnsOff.plugins && (
        <p class="field faint">{name} cannot leave one off for wisp's runs alone.</p>
      )}
    </Section>
  );
}

function Templates({ panel, panels, act }: PanelProps): VNode {
  const edit = (name?: string): void => void act(editTemplate(panels, panel, name));
  const remove = (name: string): unknown =>
    confirmThen(
      `Remove ${name}?`,
      "Its file goes to wisp's trash.",
      "Remove it",
      () => act(panels.removeTemplate(name).then(({ trash }) => toast(`Moved it to ${trash}`))),
    );
  return (
    <Section title="Subagent templates" button={<Button onClick={() => edit()}>New</Button>}>
      {panel.templates.map(({ name, source, description, problem }) => (
        <Item
          key={name}
          name={name}
          badge={source}
          detail={problem ?? (source === "built-in" ? translated(description) : description)}
        >
          {source !== "built-in" && (
            <Button
              kind="quiet"
              icon={Trash2}
              label={`Remove ${name}`}
              onClick={() => remove(name)}
            />
          )}
          <Button
            kind="quiet"
            icon={Pencil}
            label={`Edit ${name}`}
            onClick={() => edit(name)}
          />
        </Item>
      ))}
    </Section>
  );
}

function Models({ panel, panels }: PanelProps): VNode {
  const loaded = useLoad(() => panels.models(panel.agent), []);
  const [showsAll, showAll] = useState(false);
  const models = loaded.value;
  if (!models) return <Pending {...loaded} />;
  const more = !showsAll && models.length > FEW_MODELS && (
    <Button onClick={() => showAll(true)}>Show all {models.length}</Button>
  );
  return (
    <Section title="Models" button={more} empty={`${panel.name} offers no list of models.`}>
      {models.slice(0, showsAll ? undefined : FEW_MODELS).map(({ id, name, isDefault, efforts }) => (
        <Item
          key={id}
          name={name}
          badge={isDefault ? "default" : undefined}
          detail={[id, efforts.join(", ")].filter(Boolean).join(" · ")}
        />
      ))}
    </Section>
  );
}
