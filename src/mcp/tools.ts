import { resolve } from "node:path";
import * as z from "zod";
import { btw, waitForAnswer } from "../client/btw.ts";
import type { Api } from "../client/client.ts";
import { waitFor } from "../client/wait.ts";
import { testWarning } from "../protocol/auto.ts";
import { startAndEnd } from "../protocol/limits.ts";
import { presentationToMarkdown } from "../protocol/markdown.ts";
import { launchSchema, replySchema } from "../protocol/requests.ts";
import { type Session, STATES } from "../protocol/session.ts";

type Result = Record<string, unknown>;

interface Tool<Input = unknown> {
  description: string;
  input: z.ZodType<Input>;
  readOnly?: boolean;
  call(api: Api, input: Input, signal: AbortSignal): Promise<Result>;
}

function tool<Input>(definition: Tool<Input>): Tool {
  return definition as Tool;
}

const REPORT_CHARS = 30_000;

const id = z.string().min(1).describe("A session's id, or a unique prefix of it. On another machine it is ID@machine");
// Many clients give a call a minute.
const timeoutSeconds = z.number().positive().max(86_400).default(50)
  .describe("Past this it returns with timedOut set, and the work carries on");
const choice = { agent: true, model: true, effort: true, mode: true, machine: true } as const;

export const TOOLS: Record<string, Tool> = {
  launch: tool({
    description: "Start a coding agent on a task, in a new git worktree, and return at once. It has not seen your " +
      "conversation or uncommitted changes. The mode is edits unless you name one; plan is read-only.",
    input: launchSchema.pick({
      ...choice,
      prompt: true,
      title: true,
      worktree: true,
      base: true,
      team: true,
      key: true,
    })
      .extend({ cwd: z.string().default(".").describe("The folder to work on") }),
    async call(api, { cwd, ...request }): Promise<Result> {
      const folder = /^~(\/|$)/.test(cwd) ? cwd : resolve(cwd);
      // No `env`: many clients start a server with only a few variables, so the agent gets the daemon's.
      return summary(await api.launch({ ...request, cwd: folder }));
    },
  }),
  list: tool({
    description: "List sessions, newest first.",
    input: z.strictObject({
      state: z.array(z.enum(STATES)).min(1).optional(),
      project: z.string().optional().describe("A project's name or path"),
      limit: z.int().min(1).max(200).default(20),
    }),
    readOnly: true,
    async call(api, { state, ...query }): Promise<Result> {
      return { sessions: (await api.sessions({ ...query, state: state?.join() })).map(summary) };
    },
  }),
  show: tool({
    description: "Read a session's state, what it waits for, and the report of its latest turn.",
    input: z.strictObject({ id }),
    readOnly: true,
    call: (api, { id }) => detail(api, id),
  }),
  wait: tool({
    description: "Wait until a session has ended or needs an answer, then read it as show does.",
    input: z.strictObject({ id, timeoutSeconds }),
    readOnly: true,
    async call(api, { id, timeoutSeconds }, signal): Promise<Result> {
      const settled = await unlessTimedOut(waitFor(api, id, { timeoutMs: Math.ceil(timeoutSeconds * 1000), signal }));
      return { ...await detail(api, settled?.id ?? id), timedOut: !settled };
    },
  }),
  reply: tool({
    description: "Answer a session's question, or send it a follow-up.",
    input: replySchema.pick({ ...choice, prompt: true, delivery: true, key: true }).extend({ id }),
    async call(api, { id, ...request }): Promise<Result> {
      const { aside, ...session } = await api.reply(id, request);
      const note = aside && `${aside.message} The agent did not get this message. Pass the item to btw for its answer.`;
      return { ...summary(session), note, item: aside?.item?.id };
    },
  }),
  btw: tool({
    description: "Ask a question about a session without disturbing it: its agent never sees the question. After a " +
      "time-out, call again with the returned item instead of the question.",
    input: z.strictObject({
      id,
      question: replySchema.shape.prompt.optional(),
      item: z.string().optional().describe("An earlier question to go on waiting for"),
      timeoutSeconds,
    }).refine(({ question, item }) => !question !== !item, "Give either a question or an item"),
    async call(api, { id, question, item, timeoutSeconds }, signal): Promise<Result> {
      item ??= (await btw(api, id, `/btw ${question}`)).item!.id;
      const timeoutMs = Math.ceil(timeoutSeconds * 1000);
      const result = await unlessTimedOut(waitForAnswer(api, id, item, { timeoutMs, signal }));
      if (result?.state === "failed") throw new Error(result.error);
      return { item, answer: result?.state === "answered" ? result.answer : undefined, timedOut: !result };
    },
  }),
  stop: tool({
    description: "Stop a session and its processes. Its work so far is kept.",
    input: z.strictObject({ id }),
    call: async (api, { id }) => summary(await api.stop(id)),
  }),
};

async function unlessTimedOut<T>(waiting: Promise<T>): Promise<T | undefined> {
  try {
    return await waiting;
  } catch (error) {
    if (error instanceof DOMException && error.name === "TimeoutError") return undefined;
    throw error;
  }
}

/** The part of a session that is worth a model's context. */
function summary(session: Session): Result {
  const { id, title, state, agent, model, mode, cwd, branch, activity, requests, ending, resumeAt, diff } = session;
  const where = { machine: session.machine, stale: session.stale };
  return { id, title, state, agent, model, mode, cwd, branch, activity, requests, ending, resumeAt, diff, ...where };
}

async function detail(api: Api, id: string): Promise<Result> {
  const session = await api.session(id);
  const { presentation } = session.turn;
  const report = presentation && startAndEnd(presentationToMarkdown(presentation), REPORT_CHARS);
  return { ...summary(session), usage: session.usage, notes: session.notes, testWarning: testWarning(session), report };
}
