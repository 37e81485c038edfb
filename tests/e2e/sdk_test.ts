import assert from "node:assert/strict";
import { cpSync, existsSync, globSync } from "node:fs";
import { examplesIn, outputOf } from "../support/examples.ts";
import { CHECKOUT } from "../support/installed.ts";
import { programPath } from "../support/needs.ts";
import { writeFiles } from "../support/repo.ts";
import { script, startWisp, type TestWisp } from "../support/wisp.ts";

const node = programPath("node")!;
const RUNTIMES = { Node: [node], Deno: [Deno.execPath(), "run", "-A"] };
const CONNECT = 'import { WispClient, WispError } from "wisp";\n';
const text = (value: unknown) => JSON.stringify(String(value));

/** Writes a program beside an installed copy of the SDK, and returns its path. */
async function program(wisp: TestWisp, code: string, extension = "mjs") {
  const dir = `${wisp.dir}/app`;
  if (!existsSync(dir)) cpSync(`${CHECKOUT}/dist/sdk`, `${dir}/node_modules/wisp`, { recursive: true });
  const name = `${crypto.randomUUID()}.${extension}`;
  await writeFiles(dir, {
    [name]: code,
    "deno.json": JSON.stringify({ imports: { "wisp": "./sdk/index.js" } }),
  });
  if (!existsSync(`${dir}/sdk`)) cpSync(`${CHECKOUT}/dist/sdk`, `${dir}/sdk`, { recursive: true });
  return `${dir}/${name}`;
}

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  const run = async (wisp: TestWisp, code: string, env = {}) =>
    await outputOf(wisp, [...runtime, await program(wisp, code)], env);

  Deno.test(`${name}: the examples in the SDK's manual run, and the first starts the daemon`, async () => {
    await using wisp = await startWisp({ start: false });
    const printed = [];
    for (const example of examplesIn("docs/sdk.md", "js")) printed.push(await run(wisp, example));
    assert.deepEqual(printed, ["done\nDone.\n\n", "Done.\n2\n", "Done.\n"]);
    const [, { id }] = await wisp.api.sessions();
    const [{ attachments }] = await wisp.api.turns(id);
    assert.equal(await (await wisp.api.attachment(id, attachments[0].id)).text(), "TypeError: date is undefined\n");
  });

  Deno.test(`${name}: the SDK answers, times out, stops, lists and throws typed errors, all without a proxy`, async () => {
    await using wisp = await startWisp();
    let proxied = 0;
    await using proxy = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(`${++proxied}`),
    );
    const url = `http://127.0.0.1:${proxy.addr.port}`;
    const task = script.approve("echo é > made").present("Made", [{ type: "summary", text: "Made it" }]);
    const code = `${CONNECT}
      const wisp = await WispClient.connect();
      const failure = (call) => call.then(() => "none", (error) => error instanceof WispError ? error.code : error.name);
      const { id } = await wisp.launch(${text(task)});
      const { requests: [request] } = await wisp.wait(id);
      await wisp.answer(id, request.id, { kind: "allow" });
      await wisp.wait(id);
      const hung = await wisp.launch(${text(script.hang())}, { cwd: null });
      const asked = await wisp.btw(id, ${text(script.say("Aside"))}, { wait: false });
      console.log(JSON.stringify([
        (await wisp.presentation(id, { turn: 1 })).blocks,
        (await wisp.diff(id)).files[0].patch,
        [asked.state, (await wisp.btwAnswer(id, asked.id)).answer],
        await failure(wisp.btw(id, ${text(script.hang())}, { timeoutMs: 50 })),
        await failure(wisp.wait(hung.id, { timeoutMs: 50 })),
        (await wisp.stop(hung.id)).state,
        (await wisp.sessions({ state: ["stopped", "failed"] })).map((each) => each.project),
        (await wisp.upload("README.md")).bytes,
        await failure(wisp.session("ffff")),
        await failure(wisp.launch(" ")),
      ]));`;
    const env = { HTTP_PROXY: url, http_proxy: url, NODE_USE_ENV_PROXY: "1" };
    assert.deepEqual(JSON.parse(await run(wisp, code, env)), [
      [{ type: "summary", text: "Made it" }],
      "@@ -0,0 +1 @@\n+é\n",
      ["running", "Aside"],
      "TimeoutError",
      "TimeoutError",
      "stopped",
      [null],
      17,
      "not_found",
      "invalid",
    ]);
    assert.equal(proxied, 0);
  });

  Deno.test(`${name}: a wait outlives the daemon, and a program on its old port is never sent the token`, async () => {
    await using wisp = await startWisp();
    const [gate, waiting] = [wisp.gate(), wisp.gate()];
    const { id } = await wisp.launch(script.waitForFile(gate));
    const result = run(
      wisp,
      `${CONNECT} import { writeFileSync } from "node:fs";
      const wisp = await WispClient.connect({ command: false });
      console.log((await wisp.wait("${id}", { onChange: () => writeFileSync("${waiting.path}", "") })).state);`,
    );
    await wisp.waitFor("the wait to begin", () => existsSync(waiting.path));
    const { port } = wisp.daemon;
    await wisp.crash();
    const heard: string[] = [];
    const squatter = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, ({ url, headers }) => {
      heard.push(JSON.stringify([url, ...headers]));
      return Response.json({ proof: "0".repeat(64) });
    });
    try {
      await wisp.waitFor("the SDK to try the old port twice", () => heard.length >= 2);
      const refused = await run(
        wisp,
        `${CONNECT} await WispClient.connect({ command: false }).catch((e) => console.log(e.code));`,
      );
      assert.equal(refused, "unavailable\n");
      await wisp.start();
      await gate.open();
      assert.equal(await result, "done\n");
      assert.deepEqual(heard.filter((request) => request.includes(wisp.token) || !request.includes("/proof?")), []);
    } finally {
      await squatter.shutdown();
    }
  });
}

Deno.test("inside a run the SDK has that run's rights", async () => {
  await using wisp = await startWisp();
  const path = await program(
    wisp,
    `${CONNECT} const wisp = await WispClient.connect();
    const refusal = await wisp.launch("More", { mode: "auto" }).catch((error) => error.code);
    const { id } = await wisp.launch("Less");
    console.log(refusal, (await wisp.wait(id)).parent, (await wisp.sessions()).length);`,
  );
  const { id, cwd } = await wisp.launch(script.shell(`${node} ${path} > out 2>&1`));
  await wisp.until(id, "done");
  assert.equal(Deno.readTextFileSync(`${cwd}/out`), `forbidden ${id} 1\n`);
});

Deno.test("the SDK's types stand alone, fit the manual's examples and catch a mistake", async () => {
  await using wisp = await startWisp({ start: false });
  const mistakes = `${CONNECT} const wisp = await WispClient.connect();
    // @ts-expect-error: there is no such mode
    await wisp.launch("Task", { mode: "yolo" });
    // @ts-expect-error: there is no such state
    (await wisp.wait("id")).state === "finished";
    // @ts-expect-error: only an answered question has an answer
    (await wisp.btw("id", "Why?")).answer;
    // @ts-expect-error: there is no such code
    new WispError("oops", "");`;
  const paths = [];
  for (const code of [mistakes, ...examplesIn("docs/sdk.md", "js")]) paths.push(await program(wisp, code, "ts"));
  await outputOf(wisp, [Deno.execPath(), "check", "--no-npm", "--config", `${wisp.dir}/app/deno.json`, ...paths]);
  // Deno lets these pass, and tsc does not: a package that is not there, and a declaration file named as such.
  const imports = globSync(`${CHECKOUT}/dist/sdk/**/*.d.ts`)
    .flatMap((path) => Deno.readTextFileSync(path).match(/(?<=from ")[^"]+(?=";$)/gm) ?? []);
  assert.ok(imports.length > 0);
  assert.deepEqual(imports.filter((name) => !/^\..*\.js$/.test(name)), []);
});
