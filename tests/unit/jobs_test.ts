import assert from "node:assert/strict";
import { homeAt } from "../../src/process/home.ts";
import { setsUpAlike } from "../../src/ready/installs.ts";
import { runCommand } from "../../src/ready/jobs.ts";
import { suggestCommands } from "../../src/ready/suggest.ts";
import { isAlive } from "../support/processes.ts";
import { commit } from "../support/ready.ts";
import { writeFiles } from "../support/repo.ts";
import { sandbox } from "../support/workspace.ts";

function runIn(dir: string) {
  const host = { home: homeAt(dir), settings: { current: { maxHeavyJobs: 1 }, onChange() {} } };
  const env = { PATH: Deno.env.get("PATH") };
  return (command: string, options = {}) => runCommand(host, { command, cwd: dir, env, ...options });
}

Deno.test("a command's long output keeps its start and its end, and what it left running is ended", async () => {
  await using box = await sandbox();
  const { exitCode, output } = await runIn(box.dir)("sleep 600 & echo $!; seq 200000; echo é >&2; exit 4");
  assert.equal(exitCode, 4);
  assert.match(output, /^\d+\n1\n2\n[^…]+… \d+ characters left out …[^…]+\n200000\né\n$/);
  assert.equal(await isAlive(parseInt(output)), false);
});

Deno.test("a command that times out has failed, whatever it exits with", async () => {
  await using box = await sandbox();
  const { exitCode, timedOut } = await runIn(box.dir)("trap 'exit 0' TERM; sleep 600 & wait", { timeoutMs: 100 });
  assert.deepEqual({ exitCode, timedOut }, { exitCode: 124, timedOut: true });
});

Deno.test("a heavy command that is aborted, running or waiting, gives up its place", async () => {
  await using box = await sandbox();
  const run = runIn(box.dir);
  const [first, second] = [new AbortController(), new AbortController()];
  const running = assert.rejects(run("sleep 600", { heavy: true, signal: first.signal }), /aborted/);
  await assert.rejects(
    run("echo never", { heavy: true, signal: second.signal, onWait: () => second.abort() }),
    /aborted/,
  );
  assert.equal((await run("echo third", { heavy: true, onWait: () => first.abort() })).output, "third\n");
  await running;
});

Deno.test("suggestions follow the lockfiles and manifests", async () => {
  await using box = await sandbox();
  const suggested = async (files: Record<string, string>) => {
    const dir = await Deno.makeTempDir({ dir: box.dir });
    await writeFiles(dir, files);
    return Object.fromEntries(Object.entries(suggestCommands(dir)).map(([name, { text }]) => [name, text]));
  };
  const scripts = '\uFEFF{"scripts": {"test": "vitest", "dev": "next dev"}}';
  assert.deepEqual(
    await suggested({ "package.json": scripts, "pnpm-lock.yaml": "", "package-lock.json": "", "go.sum": "" }),
    {
      setup: "pnpm install --frozen-lockfile && go mod download",
      test: "pnpm test",
      run: "pnpm dev",
    },
  );
  assert.deepEqual(await suggested({ "uv.lock": 'name = "pytest"' }), {
    setup: "uv sync --frozen",
    test: "uv run pytest",
  });
  const pytest = { test: "python3 -m pytest" };
  assert.deepEqual(await suggested({ "pyproject.toml": "\uFEFF[tool.pytest.ini_options]\r\n" }), pytest);
  assert.deepEqual(await suggested({ "pytest.ini": "" }), pytest);
  assert.deepEqual(await suggested({ "pyproject.toml": "", "tests/test_a.py": "", "src/a.py": "" }), {
    test: "PYTHONPATH=src python3 -m pytest",
  });
  assert.deepEqual(await suggested({ "pyproject.toml": "[tool.ruff]", "tests/a.bats": "" }), {});
  assert.deepEqual(await suggested({ "pytest.ini": "", Makefile: "test:\n" }), { test: "make test" });
  assert.deepEqual(await suggested({ "deno.json": "{}", "a_test.ts": "" }), { test: "deno test" });
  assert.deepEqual(await suggested({ "deno.json": "{}", "latest.ts": "" }), {});
  assert.deepEqual(await suggested({ "package.json": "{broken", Makefile: "test:\n" }), { test: "make test" });
  assert.deepEqual(await suggested({ "package.json": '{"scripts": {"test": "echo no test specified"}}' }), {});
});

Deno.test("only a plain install is taken to hold across a change of the sources", async () => {
  await using box = await sandbox();
  const alike = async (manifest: string, setup: string) => {
    const from = await commit(box.repo, { "packages/a/package.json": manifest, "a.txt": crypto.randomUUID() });
    return await setsUpAlike({ repo: box.repo, from, to: await commit(box.repo, { "a.txt": "next" }) }, setup);
  };
  assert.equal(await alike("{}", "npm ci"), true);
  assert.equal(await alike("{}", "npm ci && npm run build"), false);
  assert.equal(await alike('{"scripts": {"postinstall": "tsc"}}', "npm ci"), false);
});
