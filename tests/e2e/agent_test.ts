import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Peer } from "../../src/agent/rpc.ts";
import { saveProvider } from "../../src/client/providers.ts";
import { listHelpers } from "../../src/client/teams.ts";
import { linesOf } from "../../src/process/lines.ts";
import { WIRES } from "../../src/protocol/providers.ts";
import { bash, call, DONE, providerInFront, sseServer } from "../support/built_in.ts";
import { CHECKOUT } from "../support/installed.ts";
import { ScriptedModel } from "../support/model/server.ts";
import { TOKENS } from "../support/model/wire.ts";
import { programPath, testNeeding } from "../support/needs.ts";
import { git, writeFiles } from "../support/repo.ts";
import { inTerminal, terminalTest } from "../support/terminal.ts";
import { script, startWisp } from "../support/wisp.ts";

const KEY = "sk-dummy-0123456789abcdef";
const NO_KEYCHAIN = { WISP_KEYCHAIN: "0" };
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

/** `wisp agent` as an editor runs it, with a user who allows everything. */
function asEditor(wisp, args = []) {
  const [program, ...rest] = [...wisp.command, "agent", ...args];
  const options = { args: rest, env: wisp.env, clearEnv: true, stdin: "piped", stdout: "piped" } as const;
  const child = new Deno.Command(program, options).spawn();
  const stdin = child.stdin.getWriter();
  const [updates, asked] = [[], []];
  const peer = new Peer((message) => stdin.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)), {
    "session/update": ({ update }) => void updates.push(update),
    "session/request_permission"({ toolCall }) {
      asked.push(toolCall.title);
      return { outcome: { outcome: "selected", optionId: "allow" } };
    },
  });
  const reading = (async () => {
    for await (const line of linesOf(child.stdout)) peer.receive(line);
    peer.close(new Error("The agent has exited"));
  })();
  return {
    asked,
    request: (method, params) => peer.request(method, { cwd: wisp.repo, mcpServers: [], ...params }),
    prompt: (sessionId, text) => peer.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
    /** The chunks of that kind since the last look. */
    said: (kind = "agent_message_chunk") =>
      updates.filter((update) => update.sessionUpdate === kind && !update.seen && (update.seen = true))
        .map(({ content }) => content.text).join(""),
    updates,
    async [Symbol.asyncDispose]() {
      await stdin.close();
      await reading;
      assert.equal((await child.status).code, 0);
    },
  };
}

Deno.test("an editor uses the agent with no daemon, on every wire, with its own MCP server", async () => {
  await using model = new ScriptedModel();
  const files = { "AGENTS.md": "\uFEFFTabs-only\r\n", ".claude/skills/pdf/SKILL.md": "Skill-for-pdfs" };
  const ids = { chat: "custom", responses: "openai", anthropic: "anthropic", google: "google" };
  const env = { OPENAI_API_KEY: "responses", ANTHROPIC_API_KEY: "anthropic", GEMINI_API_KEY: "google" };
  await using wisp = await startWisp({ start: false, files, env });
  await Deno.writeFile(`${wisp.repo}/dot.png`, Uint8Array.fromBase64(PIXEL));
  await using sse = sseServer();
  await using editor = asEditor(wisp, ["--allowedTools", "Bash(echo:*)"]);
  assert.equal((await editor.request("initialize", { protocolVersion: 1 })).protocolVersion, 1);
  await assert.rejects(editor.request("session/new"), { code: -32000, message: /run wisp setup/ });

  const providers = WIRES.map((wire) => ({ id: ids[wire], baseUrl: `${model.url}/v1`, models: ["m"] }));
  await writeFiles(wisp.home.dir, { "providers.json": JSON.stringify(providers) });
  const echo = ["run", "-A", "--config", `${CHECKOUT}/deno.json`, `${CHECKOUT}/tests/support/mcp_echo.ts`];
  const mcpServers = [
    { name: "echo", command: Deno.execPath(), args: echo, env: [{ name: "MARK", value: "!" }] },
    { name: "sse", type: "sse", url: sse.url, headers: [] },
    { name: "gone", command: "/bin/false", args: [], env: [] },
  ];
  echo.splice(2, 0, "--node-modules-dir=manual", "--no-lock");
  const { sessionId } = await editor.request("session/new", { mcpServers });
  const calls = [call("mcp__echo__shout", { words: "hey" }), call("mcp__sse__old", {})];
  await editor.prompt(sessionId, model.script(...calls, bash("echo hi"), DONE));
  assert.match(editor.said(), /^The MCP server gone is left out: .*All done\.$/);
  assert.match(model.lastRequest.heard, /Tabs-only.*Skill-for-pdfs.*HEY!.*Still-here.*hi\\n/);
  assert.deepEqual(editor.asked, ["mcp__echo__shout", "mcp__sse__old"]);

  // One conversation goes through them all, so each must take what the others wrote.
  const choose = (configId, value) => editor.request("session/set_config_option", { sessionId, configId, value });
  for (const [at, wire] of WIRES.entries()) {
    await choose("model", `${ids[wire]}/m`);
    const steps = [call("Write", { path: wire, content: "é" }), call("Read", { path: "dot.png" })];
    const { stopReason } = await editor.prompt(sessionId, model.script(...steps, { thinking: "Hm.", text: wire }));
    assert.deepEqual([stopReason, editor.said(), editor.said("agent_thought_chunk")], ["end_turn", wire, "Hm."]);
    assert.equal(await Deno.readTextFile(`${wisp.repo}/${wire}`), "é");
    assert.deepEqual([model.lastRequest.images, model.lastRequest.key], [at + 1, wire === "chat" ? undefined : wire]);
    const spent = { inputTokens: TOKENS.input, cachedTokens: TOKENS.cached, outputTokens: TOKENS.output };
    assert.deepEqual(editor.updates.at(-1)._meta, spent);
    await assert.rejects(editor.prompt(sessionId, model.script({ kind: "bad-key" })), { code: -32000, message: /401/ });
    // The scripted limits of the others are a subscription's, with no wait that an API key is told of.
    if (wire !== "chat" && wire !== "google") continue;
    const limit = { kind: "limit", resetsAt: Date.now() + 3_600_000 } as const;
    await assert.rejects(editor.prompt(sessionId, model.script(limit)), {
      message: /answered 429.*retry-after-ms=3\d{6}/,
    });
  }

  await editor.request("session/load", { sessionId });
  assert.equal(editor.said(), `All done.${WIRES.join("")}`);
  // A mode that is chosen during a turn holds from its next call on.
  const toPlan = () => choose("mode", "plan").then(() => call("Write", { path: "late", content: "" }));
  await editor.prompt(sessionId, model.script(call("Write", { path: "early", content: "" }), toPlan, DONE));
  assert.deepEqual(["early", "late"].map((name) => existsSync(`${wisp.repo}/${name}`)), [true, false]);
  await assert.rejects(choose("mode", "yolo"), /one of plan, edits, auto/);
  await assert.rejects(editor.request("session/load", { sessionId: "other" }), /no such conversation/);
  assert(!existsSync(wisp.home.record));
});

Deno.test("OpenAI is asked not to keep the conversation", async () => {
  const requests = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    requests.push([new URL(request.url).pathname, (await request.json()).store]);
    return new Response("No", { status: 401 });
  });
  await using wisp = await startWisp({ start: false, env: { OPENAI_API_KEY: "key" } });
  const provider = { id: "openai", baseUrl: `http://127.0.0.1:${server.addr.port}/v1/`, models: ["m"] };
  await writeFiles(wisp.home.dir, { "providers.json": JSON.stringify([provider]) });
  await using editor = asEditor(wisp, []);
  const { sessionId } = await editor.request("session/new");
  await assert.rejects(editor.prompt(sessionId, "Hello"), /401/);
  assert.deepEqual(requests, [["/v1/responses", false]]);
});

Deno.test("the agent retries, compacts, breaks a loop, splits a task, keeps to rules and stops at a budget", async (t) => {
  await using model = new ScriptedModel();
  await using wisp = await startWisp({ env: NO_KEYCHAIN, files: { "big.txt": "many words\n".repeat(1500) } });
  await assert.rejects(wisp.launch("hello", { agent: "wisp" }), {
    message: /no model provider/,
    hint: "Run wisp setup.",
  });
  await saveProvider(wisp.api, "custom", { baseUrl: `${model.url}/v1`, model: "m", contextTokens: 8000 });
  const launch = (steps, options = {}) => wisp.launch(model.script(...steps), { agent: "wisp", ...options });

  await t.step("a failure that may pass, a full context, and a context that the provider says is full", async () => {
    const tooLong = { status: 400, message: "This model's maximum context length is 4096 tokens" };
    const heard = [];
    const hear = (reply) => (request) => (heard.push(request.heard), reply);
    const big = call("Read", { path: "big.txt" });
    const { id } = await launch([{ status: 503, message: "Busy" }, big, hear(call("Glob", {})), tooLong, hear(DONE)]);
    const { usage } = await wisp.until(id, "done");
    for (const words of heard) {
      assert.match(words, /Your notes on the conversation so far:\\n\\nUnscripted.*Play script/);
    }
    assert.doesNotMatch(heard.join(), /many words|big\.txt/);
    assert.equal(usage.outputTokens, 5 * TOKENS.output);
    const notices = (await wisp.events(id)).flatMap((event) => event.type === "notice" ? event.text : []);
    assert.deepEqual(notices, ["Retrying: Any compatible URL answered 503: Busy"]);
  });

  await t.step("a loop", async () => {
    const stuck = ({ heard }) =>
      heard.includes("Call no tool") ? { text: "It is not there." } : call("Read", { path: "no" });
    const { id } = await launch([stuck]);
    await wisp.until(id, "failed");
    assert.deepEqual(await wisp.messages(id), [
      "The work was stopped, because the same calls gave the same results 5 times over.",
      "It is not there.",
    ]);
  });

  await t.step("helpers work at once, under their lead's rules", async () => {
    const both = Promise.withResolvers<void>();
    let started = 0;
    const tasks = ["one", "two"].map((name) => ({
      title: name,
      prompt: model.script(
        async () => (++started === 2 && both.resolve(), await both.promise, bash(`ls; git tag ${name}`)),
        call("Write", { path: name, content: name }),
        DONE,
      ),
    }));
    const flags = ["--allowedTools", "Bash(git:*)", "--disallowedTools", "Bash(git tag:*)", "--wait", "--json"];
    const prompt = model.script(call("mcp__wisp__delegate", { tasks }), bash("git add one && git add two"), DONE);
    const { id, state, cwd, model: chosen } = JSON.parse(
      (await wisp.cli([prompt, "--provider", "custom", ...flags])).stdout,
    );
    assert.deepEqual([state, chosen], ["done", "custom/"]);
    assert.deepEqual([await git(cwd, "status", "-s"), await git(cwd, "tag")], ["A  one\nA  two", ""]);
    const [helper] = await listHelpers(wisp.api, id);
    const refused = (await wisp.events(helper.id)).find(({ type }) => type === "result");
    assert.deepEqual([refused.status, refused.output.split(".")[0]], ["not-run", "Bash(git tag:*) is disallowed"]);
  });

  await t.step("a harness that cannot keep to rules is refused, at the launch and at a switch", async () => {
    const env = { ...wisp.env, WISP_CODEX_BIN: "/bin/true" };
    const rules = { disallowedTools: ["WebFetch"], env };
    await assert.rejects(wisp.launch("hello", { agent: "codex", ...rules }), /Codex cannot be held to/);
    const { id } = await wisp.launch(script.say("Hi"), rules);
    await wisp.until(id, "done");
    await assert.rejects(wisp.reply(id, "again", { agent: "codex", env }), /Codex cannot be held to/);
    await assert.rejects(wisp.api.rerun(id, { agent: "codex", env }), /Codex cannot be held to/);
  });

  await t.step("an image that the model refuses, a key in the environment, and deleting the session", async () => {
    const blind = ({ images }) => images ? { status: 400, message: "This model does not support image input" } : DONE;
    const look = bash(`echo "is:$CUSTOM_API_KEY."; echo ${PIXEL} | base64 -d > a.png`);
    const env = { ...wisp.env, CUSTOM_API_KEY: KEY };
    const { id } = await launch([look, call("Read", { path: "a.png" }), blind, blind], { mode: "auto", env });
    await wisp.until(id, "done");
    assert.equal(model.lastRequest.key, KEY);
    assert.match(model.lastRequest.heard, /is:\.\\n.*An image is left out/);
    const conversations = () => [...Deno.readDirSync(`${wisp.home.dir}/conversations`)].length;
    const before = conversations();
    await wisp.cli(["rm", id]);
    assert.equal(conversations(), before - 1);
  });

  await t.step("a budget", async () => {
    let offset = 0;
    const { id } = await launch([() => call("Read", { path: "big.txt", offset: ++offset, limit: 1 })], {
      maxBudgetUsd: 2,
    });
    assert.equal(
      (await wisp.until(id, "failed")).ending.reason,
      "Its budget cannot be kept, because custom/m has no price",
    );
    await wisp.api.updateSettings({ prices: { "wisp:custom/m": { input: 0, output: 20_000 } } });
    await wisp.cli(["resume", id, "--json"]);
    const { ending, notes } = await wisp.until(id, "failed");
    assert.match(ending.reason, /of its budget of \$2/);
    assert.deepEqual([ending.cause, notes], ["budget", []]);
  });
});

terminalTest("the wizard sets up a provider, and its key is never shown", async () => {
  await using model = new ScriptedModel();
  await using provider = providerInFront(model.url, KEY);
  await using wisp = await startWisp({ env: { ...NO_KEYCHAIN, WISP_CLAUDE_BIN: undefined } });
  const run = async (args, input?: string) => {
    const { code, stdout, stderr } = await wisp.cli(args, { input });
    return code ? `${code}: ${stderr.trim()}` : stdout.trim();
  };
  const isInstalled = async () => !!(await wisp.api.harnesses()).find(({ id }) => id === "wisp").path;
  const wrong = await run(["setup", "openai", "--url", provider.url, "--model", "m", "--key-stdin"], "wrong-key");
  assert.equal(wrong, "1: wisp: OpenAI answered 401: Bad key: Bearer [key]");
  assert.deepEqual([await isInstalled(), existsSync(wisp.home.secrets)], [false, false]);

  const wizard = inTerminal(wisp, ["setup", "--url", provider.url]);
  for (const [question, answer] of [["Provider: ", "2"], ["API key: ", KEY], ["Model: ", "big"]]) {
    await wizard.expect(question);
    await wizard.type(`${answer}\r`);
  }
  const { code, text } = await wizard.end();
  assert.match(text, /uses openai\/big-1, which answered\.\nIts key is in a file .*not encrypted/);
  assert.deepEqual([code, text.includes(KEY), await isInstalled()], [0, false, true]);
  assert.equal(Deno.statSync(`${wisp.home.secrets}/OPENAI_API_KEY`).mode! & 0o777, 0o600);
  assert(!(await (await wisp.fetch("/api/providers")).text()).includes(KEY));

  assert.equal(await run(["secrets", "get", "openai"]), "********cdef");
  assert.match(await run(["secrets", "set", "openai", KEY]), /^2: wisp: A value in a command is seen/);
  await run(["secrets", "set", "OPENAI_API_KEY"], `\uFEFF${KEY}\r\n`);
  assert.equal(await run(["secrets", "get", "OPENAI_API_KEY", "--reveal"]), KEY);
  assert.equal(await run(["model", "list", "--provider", "openai"]), "big-1\nsmall-1");
  assert.equal(await run(["model", "small-1"]), "openai/small-1");
  assert.deepEqual((await wisp.api.models("wisp")).map(({ id }) => id), ["openai/small-1", "openai/big-1"]);

  const { id, agent } = await wisp.launch(model.script(bash("env"), DONE), { agent: "auto", mode: "auto" });
  await wisp.until(id, "done");
  assert.deepEqual([agent, /WISP_SESSION/.test(model.lastRequest.heard), model.lastRequest.heard.includes(KEY)], [
    "wisp",
    true,
    false,
  ]);

  await run(["tts", "Hello there", "--provider", "openai", "--voice", "nova", "--out", `${wisp.dir}/a.wav`]);
  assert.deepEqual(provider.spoken.map(({ input, voice }) => [input, voice]), [["Hello there", "nova"]]);
  assert.equal(await Deno.readTextFile(`${wisp.dir}/a.wav`), "RIFF sound");

  await run(["setup", "openai", "--remove"]);
  assert.deepEqual([await isInstalled(), await run(["secrets", "list"])], [false, "There are none."]);
});

const testWithEspeak = testNeeding({ "espeak-ng": programPath("/usr/bin/espeak-ng") });

testWithEspeak("the system's voice speaks any text", async () => {
  await using wisp = await startWisp({ start: false });
  const out = `${wisp.dir}/a.wav`;
  assert.equal((await wisp.cli(["tts", "--out", out, "--voice", "en-gb", "--", "--help me"])).code, 0);
  assert.match(await Deno.readTextFile(out), /^RIFF.{1,4}WAVE[^]{5000}/s);
  assert.match(
    (await wisp.cli(["tts", "Hello", "--out", out, "--voice", "nobody"])).stderr,
    /espeak-ng failed: .*voice/,
  );
});
