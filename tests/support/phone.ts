import { programPath, testNeeding } from "./needs.ts";
import { waitFor } from "./wait.ts";

const NTFY = programPath("ntfy");
const LOOPBACK = { hostname: "127.0.0.1", port: 0, onListen() {} };

export const testWithNtfy = testNeeding({ ntfy: NTFY });

/** The real ntfy server, behind a relay that can fail as a network does. `url` is the relay's. */
export async function startNtfy() {
  const dir = await Deno.makeTempDir({ prefix: "wisp-ntfy-" });
  await Deno.writeTextFile(`${dir}/server.yml`, "");
  const socket = `${dir}/socket`;
  const child = new Deno.Command(NTFY!, {
    args: ["serve", "--config", `${dir}/server.yml`, "--listen-http", "-", "--listen-unix", socket],
    env: { NTFY_VISITOR_REQUEST_LIMIT_BURST: "100000" },
    clearEnv: true,
    stdout: "null",
    stderr: "null",
  }).spawn();
  const client = Deno.createHttpClient({ proxy: { transport: "unix", path: socket } });
  const direct = (path: string, init: RequestInit = {}) => fetch(`http://localhost${path}`, { ...init, client });
  await waitFor("ntfy to answer", () => direct("/v1/health").then((response) => response.json(), () => false));

  const faults = { lostReplies: 0 };
  const closing = new AbortController();
  const relay = Deno.serve({ ...LOOPBACK, onError: () => new Response(null, { status: 502 }) }, async (request) => {
    const { pathname, search } = new URL(request.url);
    const body = request.method === "POST" ? await request.text() : undefined;
    const response = await direct(pathname + search, { method: request.method, body, signal: closing.signal });
    if (body === undefined || faults.lostReplies === 0) return response;
    faults.lostReplies--;
    await response.text();
    return new Response(null, { status: 504 });
  });
  const read = async (topic: string) =>
    (await (await direct(`/${topic}/json?poll=1`)).text()).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const post = async (topic: string, body: string) =>
    void await (await direct(`/${topic}`, { method: "POST", body })).text();
  return {
    url: `http://127.0.0.1:${relay.addr.port}`,
    faults,
    read,
    post,
    /** As the app does with a button. */
    press: ({ url, body }: { url: string; body: string }) => post(new URL(url).pathname.slice(1), body),
    until: (topic: string, title: RegExp) =>
      waitFor(`${title} on ${topic}`, async () => (await read(topic)).find((each) => title.test(each.title))),
    async [Symbol.asyncDispose]() {
      closing.abort();
      child.kill("SIGKILL");
      await Promise.all([child.status, relay.shutdown()]);
      client.close();
      await Deno.remove(dir, { recursive: true });
    },
  };
}

export const BOT_TOKEN = "123456789:dummy-token-for-a-stand-in-bot";
export const OWNER = 1001;

/**
 * A stand-in for Telegram's Bot API, with the rules that its documentation gives: a text of 1 to 4,096 characters,
 * entities counted in UTF-16 units, callback data of 1 to 64 bytes, updates kept until a higher offset confirms them,
 * long polling, and `retry_after` with a 429.
 */
export function startTelegram() {
  let updates = [];
  let nextUpdate = 500;
  let nextMessage = 1;
  let arrival = Promise.withResolvers<void>();
  let isClosing = false;
  let seen = 0;
  const sent = [];
  /** `broken` lists each rule that a call broke. */
  const state = {
    down: false,
    floodSeconds: 0,
    floodedUntil: 0,
    refused: 0,
    broken: [] as string[],
    pressesAnswered: 0,
  };

  const fail = (error_code: number, description: string, parameters?: object) =>
    Response.json({ ok: false, error_code, description, parameters }, { status: error_code });
  const ok = (result: unknown) => Response.json({ ok: true, result });

  function faultIn({ text = "", entities = [], parse_mode, reply_markup }) {
    if (parse_mode) return "the stand-in parses no markup";
    if (!text.trim()) return "message text is empty";
    if (text.length > 4096) return "message is too long";
    if (!text.isWellFormed()) return "strings must be encoded in UTF-8";
    if (entities.some(({ offset, length }) => length < 1 || offset + length > text.length)) return "bad entity";
    const isBad = ({ text, callback_data }) => !text || !callback_data || new Blob([callback_data]).size > 64;
    if (reply_markup?.inline_keyboard.flat().some(isBad)) return "BUTTON_DATA_INVALID";
  }

  function sendMessage(args) {
    if (Date.now() < state.floodedUntil) state.broken.push("sent again before retry_after");
    if (state.floodSeconds) {
      const retry_after = state.floodSeconds;
      Object.assign(state, { floodSeconds: 0, floodedUntil: Date.now() + retry_after * 1000 - 20 });
      return fail(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
    }
    const fault = faultIn(args);
    if (fault) {
      state.broken.push(fault);
      return fail(400, `Bad Request: ${fault}`);
    }
    sent.push({ ...args, message_id: nextMessage++, buttons: args.reply_markup?.inline_keyboard.flat() ?? [] });
    return ok({ message_id: sent.at(-1).message_id, chat: { id: args.chat_id, type: "private" } });
  }

  const server = Deno.serve(LOOPBACK, async (request) => {
    const [, bot, method] = new URL(request.url).pathname.split("/");
    const args = await request.json();
    if (bot !== `bot${BOT_TOKEN}`) return fail(401, "Unauthorized");
    if (method === "getMe") return ok({ id: 123456789, is_bot: true, first_name: "wisp", username: "my_wisp_bot" });
    if (method === "answerCallbackQuery") return ok(!!++state.pressesAnswered);
    if (method === "sendMessage") {
      if (!state.down) return sendMessage(args);
      state.refused++;
      return fail(502, `Bad Gateway at ${request.url}`);
    }
    if (method !== "getUpdates") return fail(404, "Not Found");
    updates = updates.filter(({ update_id }) => update_id >= (args.offset ?? 0));
    if (updates.length === 0 && args.timeout && !isClosing) await arrival.promise;
    return ok(updates.slice(0, 100));
  });

  function push(update: object) {
    updates.push({ update_id: nextUpdate++, ...update });
    arrival.resolve();
    arrival = Promise.withResolvers();
  }
  const person = (id: number) => ({ id, is_bot: false, first_name: "Test", username: `user${id}` });

  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    sent,
    state,
    say(text: unknown, { from = OWNER, replyTo = undefined, ...more } = {}) {
      const chat = { id: from, type: "private" };
      const reply_to_message = replyTo && { message_id: replyTo.message_id };
      push({
        message: { message_id: nextMessage++, from: person(from), chat, text: `${text}`, reply_to_message, ...more },
      });
    },
    press(message, label: string, from = OWNER) {
      const { callback_data: data } = message.buttons.find(({ text }) => text === label);
      push({ callback_query: { id: `${nextUpdate}`, from: person(from), data } });
    },
    /** The next messages, one for each pattern, in any order. Anything else among them fails the test. */
    async next(...patterns: RegExp[]) {
      await waitFor(`the messages ${patterns}`, () => sent.length >= seen + patterns.length);
      const batch = sent.slice(seen, seen += patterns.length);
      return patterns.map((pattern) => {
        const found = batch.find(({ text }) => pattern.test(text));
        if (!found) throw new Error(`Expected ${pattern} among ${JSON.stringify(batch.map(({ text }) => text))}`);
        return found;
      });
    },
    async [Symbol.asyncDispose]() {
      isClosing = true;
      arrival.resolve();
      await server.shutdown();
    },
  };
}

/** Records what is posted to it, and gives the `answers` in turn before it settles on 204. */
export function startReceiver() {
  const received: { path: string; headers: Headers; body: string }[] = [];
  const answers: Response[] = [];
  const server = Deno.serve(LOOPBACK, async (request) => {
    received.push({ path: new URL(request.url).pathname, headers: request.headers, body: await request.text() });
    return answers.shift() ?? new Response(null, { status: 204 });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    received,
    answers,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
