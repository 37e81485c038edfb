import { GitBranch } from "lucide";
import type { VNode } from "preact";
import { type BranchOwner, listBranches, switchBranch } from "../../src/client/files.ts";
import type { Project } from "../../src/protocol/project.ts";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { askingIfNeeded, isSure } from "../ui/dialog.tsx";
import { Menu, MenuHeading, MenuItem } from "../ui/menu.tsx";
import { toast } from "../ui/toast.tsx";

const MAX_LISTED = 200;

/** The branch of the user's own checkout, which new sessions start from. */
export function BranchMenu({ owner, onSwitch }: { owner: BranchOwner; onSwitch?(): void }): VNode | null {
  const { value, reload } = useLoad(() => listBranches(api, owner), Object.values(owner), "projects");
  if (!value) return null;
  async function switchTo(branch: string): Promise<void> {
    const ask = (reason: string): Promise<boolean> => {
      const body = <p class="verbatim">{reason}. They come along, and none is overwritten.</p>;
      return isSure(`Switch to ${branch}?`, body, { title: "Switch", kind: "primary" });
    };
    if (!await askingIfNeeded((confirm) => switchBranch(api, owner, { branch, confirm }).then(() => true), ask)) return;
    toast(`The project is on ${branch}`);
    reload();
    onSwitch?.();
  }
  const text = <span class="truncate">{"session" in owner && "Project on "}{value.current ?? "no branch"}</span>;
  return (
    <Menu label="Switch the project's branch" button={{ icon: GitBranch, children: text, onClick: reload }}>
      <MenuHeading>Switch your own checkout to</MenuHeading>
      {value.branches.slice(0, MAX_LISTED).map((name) => (
        <MenuItem
          key={name}
          title={name}
          checked={name === value.current}
          onSelect={() => switchTo(name)}
        />
      ))}
    </Menu>
  );
}

export function BranchSection({ project }: { project: Project }): VNode {
  return (
    <div class="panel">
      <div class="field">
        <span class="grow faint">
          {project.git ? "New sessions start from the branch that your checkout is on." : "This folder is not in git."}
        </span>
        {project.git && <BranchMenu owner={{ project: project.id }} />}
      </div>
    </div>
  );
}
