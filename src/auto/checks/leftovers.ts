import { git, splitNul } from "../../git/git.ts";
import { commitTree, keepAt, snapshotTree } from "../../git/snapshot.ts";
import { changesBetween, lstatAt } from "../../restore/trees.ts";
import { writeChanges } from "../../restore/write.ts";
import type { Session } from "../../protocol/session.ts";
import type { Daemon } from "../../server/context.ts";
import type { HoldContext } from "../../sessions/extensions.ts";
import type { Period } from "./run.ts";

export interface Leftovers {
  /** What differs from how the agent left it, and is still there. */
  kept: string[];
  /** The files that were taken out, and the commit that has them. */
  removed?: { paths: string[]; commit: string };
}

/**
 * Takes the files that the tests made out of the worktree, once they are saved to a ref. At any sign of somebody else's
 * hand it touches nothing: a change to a file that was there, or a file that is staged or was made at another time.
 */
export async function clearLeftovers(daemon: Daemon, context: HoldContext, runs: Period[]): Promise<Leftovers> {
  const { session: { id, workspace: { kind, root } }, turn: { number, checkpoints: { after } }, signal } = context;
  if (!after || kind !== "worktree") return { kept: [] };
  const { tree } = await snapshotTree(root);
  const changes = await changesBetween(root, after, tree);
  const paths = [...changes.keys()];
  if (paths.length === 0 || [...changes.values()].some(({ from }) => from)) return { kept: paths };

  const action = "list the files that the tests made";
  const untracked = new Set(
    splitNul(await git(root, ["ls-files", "-z", "--others", "--exclude-standard"], { action })),
  );
  for (const path of paths) {
    const madeAt = Number((await lstatAt(root, path))?.birthtime);
    if (!untracked.has(path) || !runs.some(({ from, to }) => from <= madeAt && madeAt <= to)) return { kept: paths };
  }
  if (await isShared(daemon, context.session)) return { kept: paths };

  const commit = await commitTree(root, { tree, parents: ["HEAD"], message: "With what the tests made" });
  await keepAt(root, `refs/wisp/checkpoints/${id}/tests-${number}`, commit);
  signal.throwIfAborted();
  const { done, left } = await writeChanges(root, { before: commit, after, crlf: [] }, `.wisp-restore-${id}`);
  const removed = done.length > 0 ? { paths: done.map(([path]) => path), commit } : undefined;
  return { kept: left.map(({ path }) => path), removed };
}

/** Whether others may write in its folder though the turn is over. */
async function isShared({ extensions }: Daemon, { id, background, team }: Session): Promise<boolean> {
  if (background.length > 0 || team?.helpers.length) return true;
  return (await Promise.all(extensions.inUse.map((useOf) => useOf(id)))).some(Boolean);
}
