import "./settings.css";
import { FolderX, List } from "lucide";
import type { VNode } from "preact";
import type { Section } from "../feature.ts";
import { Pane } from "../shell/pane.tsx";
import { slot } from "../slots.tsx";
import { api } from "../state/api.ts";
import { projects, settings } from "../state/catalog.ts";
import { go } from "../state/route.ts";
import { Button } from "../ui/button.tsx";
import { isSure } from "../ui/dialog.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Empty, Pending } from "../ui/states.tsx";

function Sections<Props extends object>({ of, props }: { of: Section<Props>[]; props: Props }): VNode {
  return (
    <>
      {of.map(({ title, View }) => (
        <section key={title} class="settings-section" aria-label={title}>
          <h3>{title}</h3>
          <View {...props} />
        </section>
      ))}
    </>
  );
}

function Contents({ of }: { of: { title: string }[] }): VNode {
  const show = (at: number): void => document.querySelectorAll(".settings-section")[at]?.scrollIntoView();
  return (
    <Menu label="Jump to a section" button={{ icon: List, children: "Jump to" }}>
      {of.map(({ title }, at) => <MenuItem key={title} title={title} onSelect={() => show(at)} />)}
    </Menu>
  );
}

export function SettingsView(): VNode {
  const sections = slot("settings");
  return (
    <Pane title="Settings" buttons={<Contents of={sections} />}>
      {settings.value ? <Sections of={sections} props={{}} /> : <Pending />}
    </Pane>
  );
}

export function ProjectView({ params }: { params: Record<string, string> }): VNode {
  const project = projects.value?.find(({ id }) => id === params.id);
  if (!project) {
    return (
      <Pane title="Project" back="/settings">
        {projects.value ? <Empty icon={FolderX} title="There is no such project" /> : <Pending />}
      </Pane>
    );
  }
  async function forget(): Promise<void> {
    const body = <p>Its settings and rules go. Its folder and its sessions stay.</p>;
    if (!await isSure(`Forget ${project!.name}?`, body, { title: "Forget it" })) return;
    await api.removeProject(params.id);
    go("/settings");
  }
  return (
    <Pane title={project.name} back="/settings" details={<span class="truncate">{project.path}</span>}>
      <Sections of={slot("projectSettings")} props={{ project }} />
      <div>
        <Button kind="danger" onClick={forget}>Forget this project</Button>
      </div>
    </Pane>
  );
}
