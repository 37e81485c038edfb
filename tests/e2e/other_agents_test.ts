import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { envWithWisp, examplesIn, runShell } from "../support/examples.ts";
import { programPath, testNeeding } from "../support/needs.ts";
import { script, startWisp, type TestWisp } from "../support/wisp.ts";

/** The official client, on the server as the manual configures it. */
async function connect(wisp: TestWisp, env = {}) {
  const [config] = Object.values<{ command: string }>(
    JSON.parse(examplesIn("docs/other-agents.md", "json")[0]).mcpServers,
  );
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ ...config, cwd: wisp.repo, env: { ...envWithWisp(wisp), ...env } }));
  return {
    client,
    /** The tool's result, or the text of its error. */
    async call(name: string, input: Record<string, unknown> = {}) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      return isError ? content[0].text : structuredContent;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

Deno.test("an MCP client launches, waits, asks on the side, replies, lists and stops", async () => {
  await using wisp = await startWisp({ settings: { mode: "auto" } });
  await using mcp = await connect(wisp);
  const { tools } = await mcp.client.listTools();
  assert.deepEqual(tools.map(({ name }) => name), ["launch", "list", "show", "wait", "reply", "btw", "stop"]);
  assert.deepEqual(tools.map(({ inputSchema }) => inputSchema.required), [
    ["prompt"],
    undefined,
    ["id"],
    ["id"],
    ["prompt", "id"],
    ["id"],
    ["id"],
  ]);

  const { id, mode } = await mcp.call("launch", {
    prompt: String(script.ask("Which?").write("é.txt", "x\n").say("Wrote it")),
  });
  assert.equal(mode, "edits");
  const waiting = await mcp.call("wait", { id });
  assert.deepEqual([waiting.state, waiting.timedOut, waiting.requests[0].questions[0].text], [
    "waiting",
    false,
    "Which?",
  ]);
  await mcp.call("reply", { id: id.slice(0, 6), prompt: "This" });
  assert.equal((await mcp.call("wait", { id })).state, "done");
  assert.match((await mcp.call("show", { id })).report, /^Wrote it\n[^]*é\.txt/);

  const gate = wisp.gate();
  const slow = await mcp.call("btw", {
    id,
    question: String(script.waitForFile(gate).say("Because")),
    timeoutSeconds: 0.05,
  });
  assert.equal(slow.timedOut, true);
  await gate.open();
  assert.deepEqual(await mcp.call("btw", { id, item: slow.item }), {
    item: slow.item,
    answer: "Because",
    timedOut: false,
  });

  const { item } = await mcp.call("reply", { id, prompt: `/btw ${script.say("Aside")}` });
  assert.equal((await mcp.call("btw", { id, item })).answer, "Aside");

  const hung = await mcp.call("launch", { prompt: String(script.hang()), cwd: "." });
  assert.equal((await mcp.call("wait", { id: hung.id, timeoutSeconds: 0.05 })).timedOut, true);
  assert.equal((await mcp.call("stop", { id: hung.id })).state, "stopped");
  assert.deepEqual((await mcp.call("list", { state: ["done"] })).sessions.map((each) => each.id), [id]);
  assert.equal(await mcp.call("show", { id: "fffff" }), "There is no session fffff\nwisp ls lists them.");
  assert.match(await mcp.call("launch", { prompt: "Go", mood: "plan" }), /mood/);
  assert.match(await mcp.call("btw", { id }), /either a question or an item/);
});

Deno.test("inside a run the MCP server has that run's rights, and will not start without its token", async () => {
  await using wisp = await startWisp();
  const other = await wisp.launch("Not yours");
  const stripped = `env -u WISP_RUN_HOME -u WISP_RUN_TOKEN ${wisp.command.join(" ")} mcp </dev/null 2>refusal`;
  const { id, cwd } = await wisp.launch(script.shell(stripped).say("Tried").hang());
  await wisp.until(id, async () => (await wisp.messages(id)).length);
  assert.match(Deno.readTextFileSync(`${cwd}/refusal`), /inside one of wisp's runs, without that run's token/);

  const [{ env: { WISP_RUN_HOME, WISP_RUN_TOKEN } }] = await wisp.runsSeenByAgent(id);
  await using mcp = await connect(wisp, { WISP_RUN_HOME, WISP_RUN_TOKEN });
  assert.equal(
    await mcp.call("launch", { prompt: "More", mode: "auto" }),
    "A session in Edits cannot start work in Full auto",
  );
  assert.match(await mcp.call("stop", { id: other.id }), /only the sessions that it launched/);
  const child = await mcp.call("launch", { prompt: "Less" });
  assert.deepEqual((await mcp.call("list")).sessions.map((each) => each.id), [child.id]);
});

Deno.test("a launch that comes just before stdin closes is still made and answered", async () => {
  await using wisp = await startWisp();
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "launch", arguments: { prompt: "Go" } } };
  const { code, stdout } = await wisp.cli(["mcp"], { input: `${JSON.stringify(call)}\n` });
  assert.deepEqual([code, JSON.parse(stdout).result.structuredContent.id], [0, (await wisp.api.sessions())[0].id]);
});

Deno.test("the skill installs as the manual says, and an edited copy is never lost", async () => {
  await using wisp = await startWisp({ start: false });
  const printed = await runShell(wisp, examplesIn("docs/other-agents.md", "sh")[0]);
  const folders = [`${wisp.env.HOME}/.claude`, `${wisp.env.HOME}/.agents`, `${wisp.repo}/.claude`].map((dir) =>
    `${dir}/skills/wisp`
  );
  const skill = Deno.readTextFileSync(`${folders[0]}/SKILL.md`);
  assert.match(skill, /^---\nname: wisp\ndescription: \w/);
  assert.equal(printed, skill + folders.map((folder) => `Installed ${folder}/SKILL.md\n`).join(""));

  Deno.writeTextFileSync(`${folders[1]}/SKILL.md`, "Mine");
  assert.match((await wisp.cli(["skill", "install"])).stderr, /is not as wisp wrote it/);
  assert.equal((await wisp.cli(["skill", "install", "--force"])).code, 0);
  const files = readdirSync(folders[1]).filter((name) => name.startsWith("SKILL")).sort();
  assert.deepEqual(files.map((name) => Deno.readTextFileSync(`${folders[1]}/${name}`)), [skill, "Mine"]);
});

const testWithJq = testNeeding({ jq: programPath("/usr/bin/jq") });

testWithJq("the skill's commands, which use jq, work as it gives them", async () => {
  await using wisp = await startWisp();
  await runShell(wisp, examplesIn("src/skill/SKILL.md", "sh").join(""));
  const [{ id }] = await wisp.api.sessions();
  const prompts = (await wisp.api.turns(id)).map(({ prompt }) => prompt);
  assert.deepEqual(prompts, ["Add a test for parseDate in src/date.ts", "Also cover leap years"]);
});

Deno.test("the API manual's example launches one session, however often it is sent", async () => {
  await using wisp = await startWisp();
  await Deno.symlink(wisp.home.dir, `${wisp.env.HOME}/.wisp`);
  const example = examplesIn("docs/api.md", "sh")[0].replace("http://127.0.0.1:4477", wisp.url).replace(
    "/home/me/app",
    wisp.repo,
  );
  const replies = [await runShell(wisp, example), await runShell(wisp, example)].map((text) => JSON.parse(text).id);
  const [{ id, title }, ...others] = await wisp.api.sessions();
  assert.deepEqual([replies, title, others], [[id, id], "fix the flaky test", []]);
});

Deno.test("the OpenAPI document describes the routes from their schemas", async () => {
  await using wisp = await startWisp();
  const { openapi, servers, paths } = JSON.parse((await wisp.cli(["openapi"])).stdout);
  assert.deepEqual([openapi, servers], ["3.1.0", [{ url: wisp.url }]]);
  const { required, content: { "application/json": { schema } } } = paths["/api/sessions"].post.requestBody;
  assert.deepEqual([required, schema.required, schema.additionalProperties], [true, ["prompt"], false]);
  assert.deepEqual(schema.properties.mode.enum, ["plan", "edits", "auto"]);
  const dismiss = paths["/api/sessions/{id}/btw"].delete;
  assert.deepEqual(dismiss.parameters, [
    { name: "id", in: "path", required: true, schema: { type: "string" } },
    { name: "item", in: "query", required: true, schema: { type: "string" } },
  ]);
  assert.deepEqual([dismiss.security, paths["/api/status"].get.security], [undefined, [{ user: [] }, { run: [] }]]);
  const ids = Object.values(paths).flatMap((path) => Object.values(path)).map(({ operationId }) => operationId);
  assert.equal(new Set(ids).size, ids.length);
});
