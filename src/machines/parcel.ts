import * as z from "zod";
import { mergeHeadOf } from "../git/fork_point.ts";
import { git, gitLine, resolveCommit, splitNul } from "../git/git.ts";
import { commitTree, keepAt } from "../git/snapshot.ts";
import { attachmentsOf as attachmentsStillThere } from "../handoff/fork.ts";
import { digestOf } from "../protocol/digest.ts";
import { WispError } from "../protocol/errors.ts";
import { parse } from "../protocol/parse.ts";
import { launchSchema } from "../protocol/requests.ts";
import { MODES, type Turn } from "../protocol/session.ts";
import { ensureWorktree } from "../ready/rebuild.ts";
import { castingOf } from "../roles/voice.ts";
import type { Daemon } from "../server/context.ts";
import { tooLarge } from "../sessions/attachments.ts";
import type { SessionState } from "../sessions/lifecycle/state.ts";
import { takeCheckpoint } from "../workspace/checkpoint.ts";
import { userCheckoutOf } from "../workspace/user_checkout.ts";
import * as schemas from "./schemas.ts";
import { packShipping, shippingSchema } from "./shipping.ts";
import { manifestOf, manifestSchema } from "./tree.ts";

// A parcel is one commit that holds all of a session, so that one git bundle moves it. Its parents are the checkpoints.
// Its tree has `session.json`, and the bytes of each file that git's filters keep out of the checkpoint.

const PARCEL_BYTES = 128 * 1024 * 1024;
/** Older turns travel without their transcripts once the newer ones have filled this. */
const TRANSCRIPT_CHARS = 32 * 1024 * 1024;
const TIMEOUT_MS = 15 * 60_000;

const { agent, model, effort, title, role, workstream, systemPrompt } = launchSchema.shape;
const time = z.number().optional();

/** It lists the fields, since a turn's record must take nothing else from another computer. */
const turnSchema = z.object({
  agent: agent.unwrap(),
  model,
  effort,
  mode: z.enum(MODES),
  from: z.enum(["user", "wisp", "agent"]),
  via: z.enum(["fork", "terminal"]).optional(),
  ranOn: z.string().max(100),
  prompt: z.string(),
  attachments: z.array(z.object({ id: z.string(), name: z.string(), mediaType: z.string(), bytes: z.number() })),
  createdAt: z.number(),
  startedAt: time,
  endedAt: time,
  durationMs: z.number(),
  checkpoints: z.object({ before: schemas.commit.optional(), after: schemas.commit.optional() }),
  ending: z.looseObject({ kind: z.enum(["done", "limited", "failed", "interrupted", "stopped"]) }),
  presentation: z.looseObject({ blocks: z.array(z.looseObject({ type: z.string() })) }).optional(),
});

const parcelSchema = z.object({
  title: title.unwrap(),
  branch: z.string().regex(/^wisp-[a-z0-9-]{1,100}$/, "must be a branch that wisp made"),
  base: schemas.base,
  root: z.string().max(4096),
  subfolder: schemas.subfolder,
  checkpoint: schemas.commit,
  manifest: manifestSchema,
  shipping: shippingSchema.optional(),
  casting: z.object({
    role,
    workstream,
    makesNoPlan: z.boolean().optional(),
    voice: z.object({ systemPrompt, paragraphs: z.array(z.string()) }).optional(),
  }),
  past: z.array(z.object({
    turn: turnSchema,
    events: z.array(z.looseObject({ type: z.string(), at: z.number() })),
  })).min(1),
});

export type Parcel = z.infer<typeof parcelSchema>;

export async function readParcel(repo: string, commit: string): Promise<Parcel> {
  const options = { action: "read the moved session", maxBytes: PARCEL_BYTES };
  return parse(parcelSchema, JSON.parse(await git(repo, ["cat-file", "blob", `${commit}:session.json`], options)));
}

/** Packs a session that is at rest. `ranOn` is this computer's name, for the turns that ran here. */
export function pack(daemon: Daemon, id: string, ranOn: string): Promise<schemas.ParcelLabel> {
  return daemon.sessions.exclusively(id, async () => {
    const state = await daemon.ledger.read(id);
    const { session } = state;
    const { workspace, branch } = session;
    refuseUnlessAtRest(state);
    if (workspace.kind !== "worktree" || !state.work.workspaceMade) {
      throw new WispError("conflict", `Session ${id} has no git worktree of its own, so it cannot move`);
    }
    const { root, repo, base } = workspace;
    await ensureWorktree(daemon, id);
    const head = await resolveCommit(root, "HEAD");
    if (await mergeHeadOf(root) || head !== await resolveCommit(repo, `refs/heads/${branch}`)) {
      throw new WispError("conflict", `Session ${id} is in the middle of a merge or a rebase, or has left ${branch}`, {
        hint: "Have the agent finish or abort that first.",
      });
    }
    const checkpoint = await takeCheckpoint(session, "moved", { timeoutMs: TIMEOUT_MS });
    if (!checkpoint) throw new WispError("conflict", `Checkpoints are paused in ${root}, so its files cannot be saved`);
    const manifest = await manifestOf(root, userCheckoutOf(repo));
    const turns = await daemon.sessions.turns(id);
    const subfolder = session.cwd.slice(root.length);
    const past = await pastOf(daemon, id, turns.map((turn) => ({ ranOn, ...turn })));
    const shipping = await packShipping(daemon, session);
    const place = { branch, base, root, subfolder };
    const casting = await castingOf(daemon, id);
    const text = JSON.stringify({ title: session.title, ...place, checkpoint, manifest, shipping, casting, past });
    if (new Blob([text]).size > PARCEL_BYTES) throw tooLarge("The record of this session", PARCEL_BYTES);

    const options = { action: "pack the session", timeoutMs: TIMEOUT_MS };
    const listed = splitNul(await git(repo, ["ls-tree", "-r", "-z", checkpoint], options));
    const stored = new Set(listed.map((entry) => entry.split(/[ \t]/)[2]));
    const raw = new Set(
      manifest.flatMap((entry) => entry.kind === "file" && !stored.has(entry.blob) ? entry.blob : []),
    );
    const record = await gitLine(repo, ["hash-object", "-w", "--stdin"], { ...options, input: text });
    const entries = [[record, "session.json"], ...[...raw].map((blob) => [blob, blob])];
    const input = entries.map(([blob, name]) => `100644 blob ${blob}\t${name}\n`).join("");
    const tree = await gitLine(repo, ["mktree"], { ...options, input });
    const parents = [checkpoint, base.commit, ...turns.flatMap(({ checkpoints }) => Object.values(checkpoints))];
    const commit = await commitTree(repo, { tree, parents, message: `Session ${id}` });
    await keepAt(repo, `refs/wisp/checkpoints/${id}/parcel`, commit);
    return {
      commit,
      fingerprint: digestOf(JSON.stringify([id, turns.length, head, manifest])),
      turns: turns.length,
      attachments: await attachmentsOf(daemon, id, turns),
    };
  });
}

function refuseUnlessAtRest({ session, work }: SessionState): void {
  const { id, takenOver, helper, background, queued } = session;
  if (work.phase.kind !== "idle" || background.length > 0) {
    throw new WispError("conflict", `Session ${id} is at work, and must stop before it moves`, {
      hint: "Wait for it, or stop it with wisp stop.",
    });
  }
  const why = takenOver
    ? "is open in a terminal"
    : helper
    ? "is a helper, which stays with its lead"
    : session.recipe?.after && !session.afterMerge
    ? "has steps for after the merge, which run only here"
    : queued.length > 0 && "has queued follow-ups, which would be left behind";
  if (why) throw new WispError("conflict", `Session ${id} cannot move: it ${why}`);
}

async function pastOf({ records }: Daemon, id: string, turns: Turn[]): Promise<unknown[]> {
  const past = [];
  let room = TRANSCRIPT_CHARS;
  for (const turn of turns.toReversed()) {
    let events: object[] = [];
    for await (const event of records.events(id, { from: turn.firstEvent, to: turn.endEvent! })) {
      if ((room -= JSON.stringify(event).length) < 0) {
        const text = `This turn's transcript was too long to move. It is still on ${turn.ranOn}.`;
        events = [{ type: "notice", level: "info", text, at: turn.createdAt }];
        break;
      }
      events.push(event);
    }
    past.push({ turn, events });
  }
  return past.reverse();
}

/** Those of the prompts and the reports that are still there. */
async function attachmentsOf(daemon: Daemon, id: string, turns: Turn[]): Promise<{ id: string; name: string }[]> {
  const ids = await attachmentsStillThere(daemon, id, turns);
  const found = await Promise.all([...new Set(ids)].map((each) => daemon.attachments.find(id, each)));
  return found.map(({ id, name }) => ({ id, name }));
}
