import { findOnPath } from "../../src/harnesses/programs.ts";

/** Where a program is on the PATH of the tests, or else in one of `folders`. */
export function programPath(name: string, folders: string[] = []): string | undefined {
  return findOnPath(name, [{ PATH: Deno.env.get("PATH")! }, { PATH: folders.join(":") }]);
}

/**
 * `Deno.test` for tests that need more than Node and git. `needs` names each thing, with whether it was found. If one
 * was not, the test is skipped and its name says why, except in CI, where it runs and fails.
 */
export function testNeeding(needs: Record<string, unknown>) {
  const missing = Object.keys(needs).filter((name) => !needs[name]);
  const ignore = missing.length > 0 && Deno.env.get("CI") !== "true";
  return (name: string, fn: (test: Deno.TestContext) => Promise<void>): void =>
    Deno.test({ name: ignore ? `${name} (needs ${missing.join(" and ")})` : name, ignore, fn });
}
