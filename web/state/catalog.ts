import type { HarnessInfo } from "../../src/protocol/harness.ts";
import type { Patch, Settings } from "../../src/protocol/settings.ts";
import { api } from "./api.ts";
import { followed } from "./load.ts";

export const projects = followed("projects", () => api.projects());
export const harnesses = followed("harnesses", () => api.harnesses());
export const settings = followed("settings", () => api.settings());

export async function saveSettings(patch: Patch<Settings>): Promise<void> {
  settings.value = await api.updateSettings(patch);
}

export function harnessOf(agent: string | undefined): HarnessInfo | undefined {
  return harnesses.value?.find(({ id }) => id === agent);
}

export function installedHarnesses(): HarnessInfo[] {
  return harnesses.value?.filter(({ path, problem }) => path && !problem) ?? [];
}
