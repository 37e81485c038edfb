import assert from "node:assert/strict";
import { exec } from "../../src/process/exec.ts";
import { openLog } from "../../src/process/log.ts";
import { loginEnv } from "../../src/process/login_env.ts";
import { RunFolder } from "../../src/process/run_folder.ts";
import { Spool } from "../../src/process/spool.ts";
import { isAlive, processTable, psTable } from "../../src/process/table.ts";
import { endTree } from "../../src/process/tree.ts";
import { SleepWatch } from "../../src/sessions/sleep.ts";
import { tempFolder } from "../support/temp.ts";
import { waitFor } from "../support/wait.ts";

const env = { PATH: "/usr/bin:/bin" };

Deno.test("a spool gives whole lines, with a character split across writes, and skips one past the limit", async () => {
  await using temp = await tempFolder();
  const path = `${temp.dir}/out`;
  const spool = new Spool(path, 0, 200_000);
  const append = (data) => Deno.writeFileSync(path, data, { append: true });
  const take = (options?) => (spool.poll(options), spool.lines.splice(0));
  const bytes = new TextEncoder().encode(`一\n語\n${"x".repeat(300_000)}\nlast`);
  append(bytes.subarray(0, 5));
  assert.deepEqual(take(), [{ text: "一", end: 4 }]);
  append(bytes.subarray(5));
  assert.deepEqual([...take(), ...take(), ...take()], [{ text: "語", end: 8 }, { text: null, end: 300_009 }]);
  assert.deepEqual(take({ final: true }), [{ text: "last", end: bytes.length }]);
  spool.close();
});

Deno.test("a run starts once and gets each batch once, however often it is asked", async () => {
  await using temp = await tempFolder();
  const folder = new RunFolder(temp.dir, crypto.randomUUID());
  const start = { argv: ["cat"], cwd: temp.dir, env, files: {}, input: "one\n" };
  const child = folder.start(start);
  await waitFor("batch 1", () => folder.isDelivered(1));
  const second = folder.start(start);
  second.ref();
  assert.notEqual((await second.status).code, 0);
  const large = `${"x".repeat(1_000_000)}\n`;
  folder.deliver(2, large);
  folder.deliver(2, large);
  await waitFor("batch 2", () => folder.isDelivered(2));
  folder.deliver(2, large);
  folder.deliver(3, "three\n");
  await waitFor("the echo", () => Deno.readTextFileSync(folder.out).endsWith("three\n"));
  assert.equal(Deno.readTextFileSync(folder.out), `one\n${large}three\n`);
  assert.equal((await folder.findStart()).pid, child.pid);
  await endTree({ tag: folder.tag });
  assert.equal(await folder.findStart(), "gone");
});

Deno.test("a start that is found not to have happened can no longer happen", async () => {
  await using temp = await tempFolder();
  const folder = new RunFolder(temp.dir, crypto.randomUUID());
  assert.deepEqual([await folder.findStart(), await folder.findStart()], ["never", "never"]);
  const late = folder.start({ argv: ["touch", "ran"], cwd: temp.dir, env, files: {}, input: "" });
  late.ref();
  await late.status;
  await assert.rejects(Deno.stat(`${temp.dir}/ran`), Deno.errors.NotFound);
});

Deno.test("ending a tree reaches a child with a cleared environment and one that ignores SIGTERM", async () => {
  await using temp = await tempFolder();
  const folder = new RunFolder(temp.dir, crypto.randomUUID());
  const script = `env -i sleep 600 & echo $!; sh -c 'trap "" TERM; echo $$; while :; do sleep 1; done' & wait`;
  const child = folder.start({ argv: ["sh", "-c", script], cwd: temp.dir, env, files: {}, input: "" });
  const pids = await waitFor("both children", async () => {
    const printed = (await Deno.readTextFile(folder.out).catch(() => "")).split("\n").filter(Boolean).map(Number);
    return printed.length === 2 && [child.pid, ...printed];
  });
  const rows = (await Promise.all(pids.map((pid) => processTable({ pid })))).flat();
  assert.equal(rows.length, 3);
  assert.equal(await isAlive({ pid: child.pid, start: "another time" }), false);
  await endTree({ tag: folder.tag, leader: rows[0] });
  assert.deepEqual(await Promise.all(rows.map(isAlive)), [false, false, false]);
});

Deno.test("the process table that macOS uses finds a process by its tag", async () => {
  const tag = `WISP_RUN=${crypto.randomUUID()}`;
  const child = new Deno.Command("sleep", { args: ["600"], env: Object.fromEntries([tag.split("=")]) }).spawn();
  const tagged = (await psTable({ tag })).filter((row) => row.tagged);
  const alone = await psTable({ pid: child.pid, tag });
  child.kill();
  await child.status;
  assert.deepEqual(tagged.map(({ pid, parent }) => ({ pid, parent })), [{ pid: child.pid, parent: Deno.pid }]);
  assert.deepEqual(alone, tagged);
});

Deno.test("exec bounds time and output, and does not wait for a child that holds the pipe", async () => {
  assert.equal((await exec(["sleep", "600"], { timeoutMs: 20 })).timedOut, true);
  const flood = await exec(["yes"], { maxBytes: 6 });
  assert.deepEqual([flood.stdout, flood.truncated], ["y\ny\ny\n", true]);
  const { stdout, code } = await exec(["sh", "-c", "sleep 600 & echo $!"]);
  Deno.kill(Number(stdout));
  assert.equal(code, 0);
});

Deno.test("exec gives all of an output of any length, with characters split across its reads", async () => {
  for (const count of [0, 341, 342, 100_000]) {
    const input = `a${"€".repeat(count)}`;
    assert.equal((await exec(["cat"], { input })).stdout, input);
    assert.equal((await exec(["sh", "-c", "cat >&2"], { input })).stderr, input);
  }
});

Deno.test("the login shell's environment is read past its banner, and the caller's variables stay out", async () => {
  await using temp = await tempFolder();
  const shell = `${temp.dir}/shell`;
  const lines = ["#!/bin/sh", "echo Welcome=home", "export FROM_PROFILE='a b\nc'", 'eval "$4"', "echo Bye"];
  await Deno.writeTextFile(shell, lines.join("\n"), { mode: 0o755 });
  const log = openLog(`${temp.dir}/log`);
  const found = await loginEnv({ SHELL: shell, HOME: temp.dir, PATH: "/project/bin", PROJECT_SECRET: "x" }, log);
  assert.deepEqual([found.FROM_PROFILE, found.PROJECT_SECRET, found.Welcome], ["a b\nc", undefined, undefined]);
  assert.doesNotMatch(found.PATH, /project/);

  assert.equal((await loginEnv({ SHELL: "/bin/false", HOME: temp.dir }, log)).HOME, temp.dir);
  assert.match(await Deno.readTextFile(`${temp.dir}/log`), /login shell \/bin\/false: it printed none/);
});

Deno.test("the log keeps to its size, leaves out lower levels, and holds no escape codes", async () => {
  await using temp = await tempFolder();
  const path = `${temp.dir}/log`;
  const log = openLog(path, { level: "warn", maxBytes: 1000 });
  for (let n = 0; n < 200; n++) log.warn(`line ${n}`);
  log.info("hidden");
  log.error("\x1b[2Jlast");
  const files = [...Deno.readDirSync(temp.dir)].map(({ name }) => name).sort();
  assert.deepEqual(files, ["log", "log.1"]);
  assert.ok(files.every((name) => Deno.statSync(`${temp.dir}/${name}`).size < 1100));
  assert.match(Deno.readTextFileSync(path), /warn {2}line 199\n\S+ error {2}\[2Jlast\n$/);
});

Deno.test("time asleep is not counted, and is remembered for a while after waking", () => {
  const watch = new SleepWatch();
  const hour = 3_600_000;
  assert.deepEqual([0, 25, 50].map((now) => watch.tick(now)), [0, 25, 25]);
  assert.equal(watch.justWoke(50), false);
  assert.deepEqual([hour, hour + 25].map((now) => watch.tick(now)), [0, 25]);
  assert.deepEqual([watch.justWoke(hour + 60_000), watch.justWoke(2 * hour)], [true, false]);
  watch.rest();
  watch.tick(5 * hour);
  assert.equal(watch.justWoke(5 * hour), false);
});
