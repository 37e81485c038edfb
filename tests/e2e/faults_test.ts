import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { git } from "../../src/git/git.ts";
import { exec } from "../../src/process/exec.ts";
import { homeAt } from "../../src/process/home.ts";
import { LIMITS } from "../../src/protocol/limits.ts";
import { testNeeding } from "../support/needs.ts";
import { script, startWisp, type TestWisp } from "../support/wisp.ts";

// A harness that hangs or dies is in endings_test.ts, and a client that never reads is in server_test.ts.

const MIB = 1024 * 1024;
const nsenter = (await exec(["/bin/sh", "-c", "unshare -rm true && command -v nsenter"])).stdout.trim();
const testWithMounts = testNeeding({ "unshare, nsenter and user namespaces": nsenter });

/** Puts the data folder on a tmpfs that only this wisp sees, and gives the way to fill that. */
async function onSmallDisk(wisp: TestWisp) {
  const disk = `${wisp.dir}/disk`;
  await Deno.mkdir(disk);
  const holder = new Deno.Command("unshare", {
    args: ["-rm", "sh", "-c", 'mount -t tmpfs -o size=128m small "$0" && echo mounted && exec sleep 600', disk],
    env: { WISP_HOME: `${disk}/data` },
    stdout: "piped",
  }).spawn();
  for await (const _mounted of holder.stdout) break;
  const seen = `/proc/${holder.pid}/root${disk}`;
  wisp.env.WISP_HOME = `${disk}/data`;
  const enter = [nsenter, "-t", `${holder.pid}`, "-U", "-m", "--preserve-credentials", `--wd=${wisp.dir}`];
  Object.assign(wisp, { home: homeAt(`${seen}/data`), command: [...enter, ...wisp.command] });
  return {
    /** Without a size, to the last byte. */
    fill: (bytes = 200 * MIB) => exec(["sh", "-c", `head -c ${bytes} /dev/zero >> "$0"`, `${seen}/filler`]),
    free: () => Deno.remove(`${seen}/filler`),
  };
}

testWithMounts("a full disk pauses agents and refuses new turns, across a crash, and then all goes on", async () => {
  await using wisp = await startWisp({ start: false });
  const disk = await onSmallDisk(wisp);
  await wisp.start();
  const gate = wisp.gate();
  const { id } = await wisp.launch(script.write("work.txt", "kept").say("ready").waitForFile(gate).stream(200));
  await wisp.waitFor("the agent to work", async () => (await wisp.messages(id)).includes("ready"));
  const other = await wisp.launch(script.say("ready").hang());
  await wisp.waitFor("the other agent to work", async () => (await wisp.messages(other.id)).includes("ready"));

  await disk.fill(80 * MIB);
  await wisp.until(id, ({ activity }) => activity?.startsWith("Paused: the disk is full"));
  assert.equal((await wisp.api.stop(other.id)).state, "stopped");
  await gate.open();
  const refused = await wisp.until((await wisp.launch(script.say("later"))).id, "failed");
  assert.match(JSON.stringify(refused.ending), /The disk that holds .* is full/);

  assert.match((await disk.fill()).stderr, /No space left/);
  await wisp.crashAndRestart();
  await disk.fill();
  await assert.rejects(wisp.launch("x".repeat(4_000_000)), /Cannot save: .*full/);
  assert.match((await wisp.cli(["status"])).stdout, /Its disk is full/);
  assert.deepEqual(await wisp.messages(id), ["ready"]);

  await disk.free();
  const done = await wisp.until(id, "done");
  assert.deepEqual(await wisp.messages(id), ["ready", ...Array.from({ length: 200 }, (_, at) => `message ${at + 1}`)]);
  assert.equal(await git(wisp.repo, ["show", `${done.turn.checkpoints.after}:work.txt`], { action: "read" }), "kept");
  await wisp.api.resume(refused.id);
  await wisp.until(refused.id, "done");
  assert.equal((await wisp.api.sessions()).length, 3);
  assert.equal((await Deno.stat(`${wisp.home.store}/ballast`)).size, 4 * MIB);
});

Deno.test("a deleted worktree is rebuilt, and with its repo deleted a session says so and keeps its files", async () => {
  await using wisp = await startWisp({ settings: { idleSeconds: 3600 } });
  const { id, cwd } = await wisp.launch(script.write("first.txt", "one"));
  await wisp.until(id, "done");
  const gate = wisp.gate();
  await wisp.reply(id, script.say("waiting").waitForFile(gate).say("finished"));
  await wisp.waitFor("the second turn", async () => (await wisp.messages(id)).includes("waiting"));
  await Deno.remove(cwd, { recursive: true });
  await gate.open();
  await wisp.until(id, "done");
  assert.match(JSON.stringify((await wisp.events(id)).at(-1)), /No checkpoint was taken after this turn.*it is gone/);
  assert.deepEqual((await wisp.api.diff(id)).files.map(({ path }) => path), ["first.txt"]);

  await wisp.reply(id, script.shell("cp first.txt second.txt"));
  await wisp.until(id, ({ state, turns }) => state === "done" && turns === 3);
  assert.equal(await Deno.readTextFile(`${cwd}/second.txt`), "one");
  assert.equal((await wisp.runsSeenByAgent(id)).length, 2, "a harness in the folder that went is not used again");

  await Deno.remove(wisp.repo, { recursive: true });
  await wisp.reply(id, "Carry on");
  assert.match(JSON.stringify((await wisp.until(id, "failed")).ending), /The folder .*repo is gone/);
  await assert.rejects(wisp.api.diff(id), /The repository .*repo is gone/);
  const { saved } = await wisp.api.remove(id);
  assert.equal(await Deno.readTextFile(`${saved}/second.txt`), "one");
});

Deno.test("a flood of stderr ends the run resumably, and a run whose files cannot be made fails", async () => {
  await using wisp = await startWisp();
  const { id } = await wisp.launch(script.write("work.txt", "kept").say("flooding").hang());
  await wisp.waitFor("the agent to work", async () => (await wisp.messages(id)).includes("flooding"));
  const [run] = Deno.readDirSync(wisp.home.runs);
  await Deno.truncate(`${wisp.home.runs}/${run.name}/err`, LIMITS.spoolBytes + 1);
  const { ending, diff } = await wisp.until(id, "interrupted");
  const reason = "The agent printed more than 2 GiB, so it was stopped.";
  assert.deepEqual([ending, diff?.files], [{ kind: "interrupted", cause: "output", reason }, 1]);
  await wisp.waitFor("its spool to go", () => [...Deno.readDirSync(wisp.home.runs)].length === 0);

  await Deno.remove(wisp.home.runs);
  await Deno.writeTextFile(wisp.home.runs, "in the way");
  await wisp.reply(id, script.say("back"));
  assert.match(JSON.stringify((await wisp.until(id, "failed")).ending), /Cannot start the agent: .*runs/);
  await Deno.remove(wisp.home.runs);
  await wisp.api.resume(id);
  await wisp.until(id, "done");
});

Deno.test("a daemon starts although a killed one's lock is held for a moment longer", async () => {
  await using wisp = await startWisp();
  await wisp.crash();
  using lock = await Deno.open(wisp.home.lock);
  await lock.lock(true);
  // A daemon that is slower to look than this finds the lock free, and passes without proving anything.
  await Promise.all([wisp.start(), sleep(700).then(() => lock.unlock())]);
  assert.equal((await wisp.api.status()).pid, wisp.daemon.pid);
});
