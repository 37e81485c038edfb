import assert from "node:assert/strict";
import { relative } from "node:path";
import { shipSession, syncSession } from "../../src/client/ship.ts";
import { exec } from "../../src/process/exec.ts";
import {
  addRemote,
  commit,
  editing,
  fails,
  FILES,
  finished,
  followUp,
  pushFromElsewhere,
  startShipper,
  succeeds,
  writeHook,
} from "../support/github/shipping.ts";
import { programPath, testNeeding } from "../support/needs.ts";
import { git, writeFiles } from "../support/repo.ts";
import { script } from "../support/wisp.ts";

const refs = async (bare) => (await git(bare, "for-each-ref", "--format=%(refname)")).split("\n");

Deno.test("with no GitHub remote, ship commits as the calling shell, pushes one branch and says what is left", async () => {
  await using wisp = await startShipper();
  const { id, branch } = await finished(wisp, editing({ "a.txt": "ONE\n" }, "Shout"));
  assert.match(await succeeds(wisp, ["ship", id]), /no remote, so nothing was pushed\. .*wisp merge/);

  const bare = await addRemote(wisp);
  // From a worktree, this path would lead nowhere.
  await git(wisp.repo, "remote", "set-url", "origin", relative(wisp.repo, bare));
  await git(wisp.repo, "tag", "-am", "Private", "private");
  await git(wisp.repo, "branch", "other");
  for (
    const [key, value] of [["push.followTags", "true"], ["remote.origin.mirror", "true"], ["push.default", "matching"]]
  ) {
    await git(wisp.repo, "config", key, value);
  }
  await followUp(wisp, id, editing({ "b.txt": "B\n" }, "Shout more"));
  const said = await succeeds(wisp, ["ship", id], { env: { GIT_AUTHOR_NAME: "From the shell", GIT_DIR: "/nowhere" } });
  assert.match(said, /Pushed .* to origin\.\norigin is not on GitHub\. What is left: .*wisp merge/);
  assert.deepEqual(await refs(bare), ["refs/heads/main", `refs/heads/${branch}`]);
  assert.equal(
    await git(bare, "log", "--format=%an: %s", `main..${branch}`),
    "From the shell: Shout more\nZoë User: Shout",
  );
  await followUp(wisp, id, script.shell('echo "$GIT_AUTHOR_NAME" >seen.txt'));
  await succeeds(wisp, ["merge", id]);
  assert.equal(
    await git(wisp.repo, "show", "main:seen.txt"),
    "",
    "the agent never gets the shipping shell's variables",
  );
  assert.deepEqual([await git(wisp.repo, "show", "main:b.txt"), await git(bare, "show", "main:b.txt")], ["B", "b"]);
});

Deno.test("the hooks of the user's checkout run, not the agent's copies, and one that refuses stops the ship", async () => {
  await using wisp = await startShipper();
  const [hooks, log] = [`${wisp.repo}/.hooks`, `${wisp.dir}/hooks.log`];
  await writeHook(
    hooks,
    "pre-commit",
    `git diff --cached --name-only -- '*.txt' >>${log}; ! grep -H bad a.txt && echo tidy >b.txt`,
  );
  await writeHook(hooks, "commit-msg", `printf '\\nTicket: 7\\n' >>"$1"`);
  await writeHook(hooks, "pre-push", `echo pushing >>${log}`);
  await git(wisp.repo, "add", ".hooks");
  await commit(wisp.repo, { "c.md": "" });
  const bare = await addRemote(wisp);
  await git(wisp.repo, "config", "core.hooksPath", ".hooks");
  const { id, branch } = await finished(
    wisp,
    editing({ "a.txt": "bad\n", ".hooks/pre-commit": `#!/bin/sh\necho agent >>${log}\n` }),
  );

  assert.match(await fails(wisp, ["ship", id]), /Cannot commit .*a\.txt:bad/);
  assert.deepEqual(await refs(bare), ["refs/heads/main"]);
  await followUp(wisp, id, editing({ "a.txt": "good\n", "b.txt": "untidy\n" }));
  await shipSession(wisp.api, id);
  assert.equal(await Deno.readTextFile(log), "a.txt\na.txt\nb.txt\npushing\n");
  assert.match(await git(bare, "log", "-1", "--format=%B", branch), /Ticket: 7/);
  assert.equal(await git(wisp.repo, "show", `refs/wisp/before-commit/${id}^:b.txt`), "untidy");
  await succeeds(wisp, ["merge", id]);
  assert.match(await git(wisp.repo, "log", "-1", "--format=%B", "main"), /Ticket: 7/);
});

const testWithKeygen = testNeeding({ "ssh-keygen": programPath("ssh-keygen") });

testWithKeygen(
  "commits are signed as the user has set up, and a key with a passphrase fails without a prompt",
  async () => {
    await using wisp = await startShipper();
    const { id, branch } = await finished(wisp, editing({ "a.txt": "ONE\n" }));
    const key = `${wisp.dir}/key`;
    await exec(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "passphrase", "-f", key]);
    await Deno.writeTextFile(
      `${wisp.env.HOME}/.gitconfig`,
      `signingKey = ${key}\n[gpg]\nformat = ssh\n[commit]\ngpgSign\n`,
      { append: true },
    );
    assert.match(await fails(wisp, ["merge", id]), /Cannot commit/);
    await exec(["ssh-keygen", "-q", "-p", "-P", "passphrase", "-N", "", "-f", key]);
    await succeeds(wisp, ["merge", id]);
    for (const name of ["main", branch]) assert.match(await git(wisp.repo, "cat-file", "commit", name), /^gpgsig /m);
  },
);

Deno.test("a remote that wants a password fails at once, and says what to do", async () => {
  await using wisp = await startShipper();
  const headers = { "www-authenticate": 'Basic realm="git"' };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("", { status: 401, headers }),
  );
  await git(wisp.repo, "remote", "add", "origin", `http://127.0.0.1:${server.addr.port}/app.git`);
  await writeHook(wisp.dir, "askpass", "sleep 600");
  const { id } = await finished(wisp, editing({ "a.txt": "ONE\n" }));
  const said = await fails(wisp, ["ship", id], { env: { GIT_ASKPASS: `${wisp.dir}/askpass` } });
  assert.match(said, /could not read Username[^]*credential helper/);
});

Deno.test("ship asks before committing a secret or a copied ignored file, even one that a later commit removed", async () => {
  await using wisp = await startShipper({ files: { ...FILES, ".worktreeinclude": "db.local\n" } });
  const bare = await addRemote(wisp);
  await writeFiles(wisp.repo, { "db.local": "plain words\n" });
  const token = "ghp_" + "a1B2".repeat(9);
  const work = script.write("old é.js", `const key = "${token}";\r\n`)
    .shell("git add -A && git commit -qm One && git rm -q 'old é.js' && git commit -qm Two")
    .write(".gitignore", "").write("api/.env", "A=1\n").write(".env.example", "A=\n").write("new.local", "x\n");
  const { id, cwd, branch } = await finished(wisp, work);
  const head = await git(cwd, "rev-parse", "HEAD");

  const said = await fails(wisp, ["ship", id]);
  assert.deepEqual(
    said.split("\n").filter((line) => /^ +\S/.test(line) && !line.includes("--yes")).map((line) => line.trim()),
    [
      "api/.env is named like a file of secrets",
      "db.local is an ignored file copied from your checkout",
      "new.local is ignored in your checkout",
      "old é.js holds what looks like a GitHub token",
    ],
  );
  assert.doesNotMatch(said, /a1B2/);
  assert.match(await fails(wisp, ["merge", id]), /api\/\.env is named like/);
  assert.deepEqual([await refs(bare), await git(cwd, "rev-parse", "HEAD"), await git(cwd, "diff", "--cached")], [
    ["refs/heads/main"],
    head,
    "",
  ]);

  await succeeds(wisp, ["ship", id, "--yes"]);
  assert.equal(await git(bare, "show", `${branch}:api/.env`), "A=1");
  await followUp(wisp, id, editing({ "a.txt": "ONE\n" }));
  await succeeds(wisp, ["ship", id]);
});

Deno.test("a push replaces only what wisp itself pushed, and sync brings in what others did", async () => {
  await using wisp = await startShipper();
  const bare = await addRemote(wisp);
  const { id, branch } = await finished(wisp, editing({ "a.txt": "ONE\n" }));
  const first = (await shipSession(wisp.api, id)).ship!.pushed!.commit;
  await followUp(wisp, id, script.shell("git commit -q --amend -m Reworded"));
  await shipSession(wisp.api, id);
  assert.equal(await git(bare, "log", "--format=%s", branch), "Reworded\nStart");
  assert.equal(await git(wisp.repo, "rev-parse", `refs/wisp/pushed/${id}`), first);

  await pushFromElsewhere(bare, branch, { "theirs.txt": "theirs\n" });
  await pushFromElsewhere(bare, "main", { "base.txt": "base\n" });
  await followUp(wisp, id, editing({ "b.txt": "B\n" }));
  assert.match(await fails(wisp, ["ship", id]), /has commits on it that the session lacks\n.*wisp sync/);
  const { outcome } = await syncSession(wisp.api, id);
  assert.deepEqual(outcome, [`Brought in 1 commit from origin/${branch}.`, "Brought in 1 commit from origin/main."]);
  await shipSession(wisp.api, id);
  assert.equal(await git(bare, "diff", "--name-only", "main", branch), "a.txt\nb.txt\ntheirs.txt");
});
