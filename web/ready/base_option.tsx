import { signal } from "@preact/signals";
import { GitCommitHorizontal } from "lucide";
import type { VNode } from "preact";
import type { Project } from "../../src/protocol/project.ts";
import { usesWorktree } from "../launcher/choices.ts";
import { Button } from "../ui/button.tsx";

/** By project. It lasts until the page is closed, so that a forgotten choice does not shape next week's tasks. */
const bases = signal<Record<string, string>>({});

export function baseFields(project?: Project): { base?: string } {
  const base = project?.git && usesWorktree.value && bases.value[project.id];
  return base ? { base } : {};
}

export function BaseOption({ project }: { project?: Project }): VNode | null {
  if (!project?.git || !usesWorktree.value) return null;
  const { base } = baseFields(project);
  const pick = async (): Promise<void> => {
    const chosen = await (await import("./verbs.tsx")).askBase(base ?? "");
    if (chosen !== undefined) bases.value = { ...bases.value, [project.id]: chosen };
  };
  return (
    <Button
      kind="quiet"
      icon={GitCommitHorizontal}
      label={base === undefined ? "Start from another base" : `Start from ${base}`}
      onClick={pick}
    >
      {base && <span class="truncate base-choice">{base}</span>}
    </Button>
  );
}
