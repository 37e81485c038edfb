import assert from "node:assert/strict";
import { exists, namesIn } from "../../src/git/disk.ts";
import { settleIndex } from "../../src/git/index.ts";
import { lfsNote } from "../../src/workspace/check_out.ts";
import { takeCheckpoint } from "../../src/workspace/checkpoint.ts";
import { copyIncluded, keepChangedIncluded, listIncluded } from "../../src/workspace/included.ts";
import { prepareWorkspace } from "../../src/workspace/prepare.ts";
import { removeWorkspace } from "../../src/workspace/remove.ts";
import { fillSubmodules } from "../../src/workspace/submodules.ts";
import { testNeeding } from "../support/needs.ts";
import { commit, linesOf } from "../support/ready.ts";
import { git, makeRepo, writeFiles } from "../support/repo.ts";
import { sandbox } from "../support/workspace.ts";

Deno.test("only files that are both ignored and named are included", async () => {
  await using box = await sandbox({
    ".gitignore": ".env\n*.key\nnode_modules/\ncerts/\n*.log\n",
    ".worktreeinclude": "\uFEFF.env\r\n# A comment\r\n*.key\r\n!old.key\r\ncerts/\r\nnotes.txt\r\n",
    "app/main.js": "",
  });
  const wanted = [".env", "app/.env", "certs/deep/a.pem", "only keys/clé.key"];
  const others = ["old.key", "notes.txt", "debug.log", "node_modules/x/.env"];
  await writeFiles(box.repo, Object.fromEntries([...wanted, ...others].map((path) => [path, path])));
  assert.deepEqual(await listIncluded(box.repo), wanted);

  await Deno.chmod(`${box.repo}/.env`, 0o600);
  const { cwd } = await box.start();
  assert.deepEqual(await copyIncluded(box.repo, cwd), []);
  assert.deepEqual(await listIncluded(box.repo, cwd), wanted);
  assert.equal((await Deno.stat(`${cwd}/.env`)).mode & 0o777, 0o600);
  assert.equal(await keepChangedIncluded(box.repo, cwd, box.home.trash), undefined);
  await writeFiles(cwd, { ".env": "same", "new.key": "new" });
  assert.deepEqual(namesIn(await keepChangedIncluded(box.repo, cwd, box.home.trash)), [".env", "new.key"]);
});

Deno.test("an included file is not copied where the branch does not ignore it, or through a link", async () => {
  await using box = await sandbox({ ".gitignore": "*.key\n" });
  await Deno.mkdir(`${box.dir}/outside`);
  await Deno.symlink(`${box.dir}/outside`, `${box.repo}/config`);
  await commit(box.repo, {});
  const { cwd } = await box.start();
  await Deno.remove(`${box.repo}/config`);
  await commit(box.repo, {
    ".gitignore": "*.key\n.env\n",
    ".worktreeinclude": "*.key\n.env",
    "config/a.key": "",
    ".env": "",
  });
  assert.deepEqual(await copyIncluded(box.repo, cwd), [".env", "config/a.key"]);
  assert.deepEqual([namesIn(`${box.dir}/outside`), await exists(`${cwd}/.env`)], [[], false]);
});

async function withSubmodules() {
  const box = await sandbox();
  const add = (repo: string, ...args: string[]) => git(repo, "-c", "protocol.file.allow=always", "submodule", ...args);
  const [inner, lib] = [
    await makeRepo(`${box.dir}/inner`, { i: "inner" }),
    await makeRepo(`${box.dir}/lib`, { l: "lib" }),
  ];
  await add(lib, "add", inner, "inner");
  await commit(lib, {});
  await add(box.repo, "add", lib, "vendor/lib");
  await add(box.repo, "add", inner, "unused");
  await add(box.repo, "update", "--init", "--recursive");
  await commit(box.repo, {});
  await add(box.repo, "deinit", "unused");
  return { ...box, lib, add };
}

Deno.test("the submodules that the checkout has are filled from it, and only dirty ones go to the trash", async () => {
  await using box = await withSubmodules();
  await Deno.rename(box.lib, `${box.lib}-offline`);
  const [clean, edited, committed] = [await box.start(), await box.start(), await box.start()];
  for (const { cwd } of [clean, edited, committed]) assert.deepEqual(await fillSubmodules(box.repo, cwd), []);
  assert.deepEqual([await linesOf(`${clean.cwd}/vendor/lib/inner/i`), namesIn(`${clean.cwd}/unused`)], [["inner"], []]);
  assert.equal(await git(clean.cwd, "status", "--porcelain"), "");
  assert.equal(await git(`${clean.cwd}/vendor/lib`, "remote", "get-url", "origin"), box.lib);
  assert.equal(await removeWorkspace(clean, box.home), `refs/wisp/rescue/${clean.id}`);

  await writeFiles(edited.cwd, { "vendor/lib/inner/i": "edited" });
  assert.deepEqual(await linesOf(`${await removeWorkspace(edited, box.home)}/vendor/lib/inner/i`), ["edited"]);
  const made = await commit(`${committed.cwd}/vendor/lib`, { l: "committed" });
  await git(`${committed.cwd}/vendor/lib`, "checkout", "-q", "HEAD~");
  assert.equal(await git(`${await removeWorkspace(committed, box.home)}/vendor/lib`, "show", `${made}:l`), "committed");
});

Deno.test("commits in a submodule that the agent filled itself survive removal", async () => {
  await using box = await withSubmodules();
  const session = await box.start();
  await box.add(session.cwd, "update", "--init", "unused");
  const made = await commit(`${session.cwd}/unused`, { i: "committed" });
  const saved = await removeWorkspace(session, box.home);
  const gitDir = `--git-dir=${saved}/.git-modules/unused`;
  assert.equal(await git(box.dir, gitDir, "--work-tree=.", "show", `${made}:i`), "committed");
});

const testWithLfs = testNeeding({
  "git-lfs": new Deno.Command("git", { args: ["lfs", "version"] }).outputSync().success,
});

async function withLfs() {
  const box = await sandbox();
  await git(box.repo, "lfs", "install", "--local", "--skip-repo");
  await commit(box.repo, { ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "stored\n", "b.bin": "elsewhere\n" });
  return box;
}

testWithLfs("LFS files come from the local store, and a missing one is not waited for", async () => {
  await using box = await withLfs();
  const asked = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    asked.push(url);
    return new Response("", { status: 404 });
  });
  await git(box.repo, "remote", "add", "origin", `http://127.0.0.1:${server.addr.port}/app.git`);
  const [, oid] = /sha256:(\w+)/.exec(await git(box.repo, "show", "HEAD:b.bin"));
  await Deno.remove(`${box.repo}/.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`);
  const session = await box.start();
  assert.deepEqual([await linesOf(`${session.cwd}/a.bin`), asked], [["stored"], []]);
  assert.match(await lfsNote(session.cwd), /^1 of the LFS files/);
  assert.equal(await git(session.cwd, "status", "--porcelain"), "");

  await writeFiles(session.cwd, { "a.bin": "changed\n" });
  const lastCheckpoint = await takeCheckpoint(session, "1-after");
  await Deno.remove(session.cwd, { recursive: true });
  await prepareWorkspace(session, { made: true, lastCheckpoint });
  assert.deepEqual(await linesOf(`${session.cwd}/a.bin`), ["changed"]);
});

testWithLfs("a missing git-lfs is named, and leaves nothing half made", async () => {
  await using box = await withLfs();
  await git(box.repo, "config", "filter.lfs.process", "PATH=/nowhere git-lfs filter-process");
  await assert.rejects(box.start(), /git-lfs is not installed/);
  assert.deepEqual([namesIn(box.home.worktrees), await git(box.repo, "branch", "--format=%(refname:short)")], [
    [],
    "main",
  ]);
});

Deno.test("a repo with only an .lfsconfig just works", async () => {
  await using box = await sandbox({ ".lfsconfig": "[lfs]\n" });
  assert.equal(await lfsNote((await box.start()).cwd), undefined);
});

Deno.test("a sparse checkout gives a sparse worktree, whose checkpoints delete nothing", async () => {
  await using box = await sandbox({ "in/a": "a", "out/b": "b" });
  await git(box.repo, "sparse-checkout", "set", "in");
  const session = await box.start();
  assert.deepEqual(namesIn(session.cwd), [".git", "in"]);
  await writeFiles(session.cwd, { "in/a": "changed", "new/c": "c" });
  const saved = await removeWorkspace(session, box.home);
  assert.equal(await git(box.repo, "diff", "--name-status", "HEAD", saved), "M\tin/a\nA\tnew/c");
});

Deno.test("settling the index hides no edit of the same size, and yields to git's lock", async () => {
  await using box = await sandbox();
  const { cwd } = await box.start();
  await writeFiles(cwd, { "a.txt": "ONE\n" });
  await settleIndex(cwd);
  assert.equal(await git(cwd, "status", "--porcelain"), " M a.txt");
  const lock = `${await git(cwd, "rev-parse", "--absolute-git-dir")}/index.lock`;
  await Deno.writeTextFile(lock, "git's");
  await assert.rejects(settleIndex(cwd), Deno.errors.AlreadyExists);
  assert.deepEqual(await linesOf(lock), ["git's"]);
});
