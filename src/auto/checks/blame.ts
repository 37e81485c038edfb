import { dirname } from "node:path";
import type { FileDiff } from "../../protocol/diff.ts";
import type { TestRun } from "./failures.ts";

export type Blame =
  /** `names` is empty when the output names no test. */
  | { kind: "new"; names: string[] }
  | { kind: "old" }
  /** Both fail, and their output does not say whether in the same way. */
  | { kind: "unclear" };

/** Whose fault a run that failed is, given the same command's run on the base commit. */
export function blame(run: TestRun, base: TestRun, changed: FileDiff[] = []): Blame {
  const now = Map.groupBy(run.failures, (name) => name);
  const rename = renaming(changed);
  const old = Map.groupBy(base.failures, (name) => now.has(name) ? name : rename(name));
  if (base.exitCode === 0 || (run.timedOut && !base.timedOut)) return { kind: "new", names: [...now.keys()] };
  // The base got as far as running its tests, and this did not: the build broke.
  if (now.size === 0 && old.size > 0 && !run.timedOut) return { kind: "new", names: [] };
  if (base.timedOut || old.size === 0) return { kind: "unclear" };
  // With what stopped the base mended, this may have reached failures that were there all along.
  if (base.incomplete && !run.failures.some((name) => old.has(name))) return { kind: "unclear" };
  const names = [...now].filter(([name, times]) => times.length > (old.get(name)?.length ?? 0)).map(([name]) => name);
  names.push(...brokenNamesakes(run, base, changed));
  if (names.length > 0) return { kind: "new", names };
  return { kind: run.incomplete ? "unclear" : "old" };
}

/** Some runners put the file in a test's name, by its path from the root or from the package that they run in. */
function renaming(changed: FileDiff[]): (name: string) => string {
  const renamed = new Map<string, string>();
  for (const { path, oldPath } of changed) {
    if (!oldPath) continue;
    const [from, to] = [oldPath.split("/"), path.split("/")];
    for (let at = 0; at === 0 || (at < from.length && from[at - 1] === to[at - 1]); at++) {
      renamed.set(from.slice(at).join("/"), to.slice(at).join("/"));
    }
  }
  return (name) => name.replace(/[^\s:]+/g, (word) => renamed.get(word) ?? word);
}

/** The names that fail no more often than before, but in another file: one test was mended and its namesake broken. */
function brokenNamesakes(run: TestRun, base: TestRun, changed: FileDiff[]): string[] {
  const [now, old] = [placesByName(run), placesByName(base)];
  return [...now].flatMap(([name, places]) => {
    const before = old.get(name) ?? new Set();
    const mended = [...before.difference(places)].filter((place) => !mayHaveMoved(name, place, changed));
    return mended.length > 0 ? [...places.difference(before)].map((place) => `${name} (in ${place})`) : [];
  });
}

function placesByName({ failures, places }: TestRun): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  failures.forEach((name, at) => places[at] && found.set(name, (found.get(name) ?? new Set<string>()).add(places[at])));
  return found;
}

/** Whether the work took the test out of that place, so that it may be the same one that now fails elsewhere. */
function mayHaveMoved(name: string, place: string, changed: FileDiff[]): boolean {
  // Runners put the names of its groups before a test's own, and Go that of a subtest after it.
  const parts = name.split(/ [›>] |::|\//).filter(Boolean);
  const isThere = (path: string): boolean =>
    [path, dirname(path)].some((each) => each.endsWith(place.split(" ").at(-1)!) || place.endsWith(`/${each}`));
  return changed.some(({ path, oldPath = path, status, patch = "" }) => {
    if (!isThere(oldPath)) return false;
    const naming = patch.split("\n").filter((line) => parts.some((part) => line.includes(part)));
    const count = (sign: string): number => naming.filter((line) => line.startsWith(sign)).length;
    return status === "deleted" || oldPath !== path || count("-") > count("+");
  });
}
