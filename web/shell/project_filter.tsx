import type { VNode } from "preact";
import { projects } from "../state/catalog.ts";

/** Its value is a project's path, or "" for all of them. */
export function ProjectFilter({ value, onChange }: { value: string; onChange(path: string): void }): VNode {
  return (
    <select
      class="input"
      aria-label="Project"
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">All projects</option>
      {projects.value?.map(({ path, name }) => <option key={path} value={path}>{name}</option>)}
    </select>
  );
}
