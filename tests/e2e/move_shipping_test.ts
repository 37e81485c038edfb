import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { addMachine } from "../../src/client/machines.ts";
import { mergeSession, shipSession } from "../../src/client/ship.ts";
import { currentVerdict } from "../../src/protocol/auto.ts";
import { GH, HOST, startGithub } from "../support/github/server.ts";
import { editing, startShipper } from "../support/github/shipping.ts";
import { testNeeding } from "../support/needs.ts";
import { git, writeFiles } from "../support/repo.ts";
import { Network, SSHD } from "../support/sshd.ts";

const testWithBoth = testNeeding({ sshd: SSHD, gh: GH });

testWithBoth("a machine behind a jump host opens a pull request, which moves home with its session", async (t) => {
  await using network = await Network.around(await startShipper({ start: false }));
  const { wisp } = network;
  const { api } = wisp;
  await using github = await startGithub(wisp.dir);
  github.repos.acme = network.origin;
  Object.assign(wisp.env, github.env, { IS_SANDBOX: "1" });
  const [box] = await Promise.all([
    network.machine("box", { env: { ...github.env, IS_SANDBOX: "1" } }),
    network.machine("gateway", { bare: true }),
    wisp.start(),
  ]);
  await Deno.writeTextFile(`${network.dir}/config`, "Host box\nProxyJump gateway\n", { append: true });

  // Each computer reaches the one origin through a mirror of its own.
  const url = `https://${HOST}/acme/app.git`;
  await Deno.symlink(network.origin, `${box.dir}/mirror.git`);
  await git(wisp.repo, "remote", "set-url", "origin", url);
  await git(wisp.repo, "config", `url.${network.origin}.insteadOf`, url);
  await git(box.env.HOME, "config", "--file", ".gitconfig", `url.${box.dir}/mirror.git.insteadOf`, url);
  await git(network.origin, "branch", "release", "main");
  await addMachine(api, { host: "box" });
  const project = await api.addProject(wisp.repo);
  await api.updateProject(project.id, { settings: { test: "true" } });
  let far, home;

  await t.step("a launch that one computer cannot take starts on none", async () => {
    const request = { machine: "local,box", agent: "codex", env: { ...wisp.env, WISP_CODEX_BIN: "/bin/true" } };
    await assert.rejects(wisp.launch("Hi", request), /[Cc]odex/);
    assert.deepEqual(await api.sessions(), []);
  });

  await t.step("it clones once, and ships with its own gh", async () => {
    const { id } = await wisp.launch(editing({ "far.txt": "far\n" }), { agent: "auto", mode: "auto", machine: "box" });
    far = await wisp.until(id, "done");
    assert.deepEqual([far.project.id, Deno.readDirSync(`${box.env.HOME}/wisp`).toArray().length], [project.id, 1]);
    const { ship } = await shipSession(api, id, { into: "release" });
    assert.deepEqual([ship.pr.number, ship.pr.base], [1, "release"]);
  });

  await t.step("a link whose socket has been cleaned away is made again", async () => {
    const [socket] = globSync(`${network.dir}/wisp-ssh-*/api`);
    await Deno.remove(socket);
    // Connections that are open already go on working, so it takes more calls at once than there are of those.
    await Promise.allSettled(Array.from({ length: 20 }, () => api.diff(far.id)));
    await wisp.waitFor("a new link", () => globSync(`${network.dir}/wisp-ssh-*/api`).length === 1);
    await wisp.waitFor("it to answer", () => api.diff(far.id).catch(() => false));
  });

  await t.step("the move outlives the death of the machine's daemon while it packs", async () => {
    const [reached, held] = [`${box.dir}/reached`, wisp.gate()];
    await writeFiles(box.env.HOME, { ".config/git/attributes": "late.txt filter=slow\n" });
    const clean = `touch ${reached}; while [ ! -e ${held.path} ]; do sleep 0.05; done; cat`;
    await git(box.env.HOME, "config", "--file", ".gitconfig", "filter.slow.clean", clean);
    await writeFiles(far.cwd, { "late.txt": "by hand\n" });
    const moving = wisp.reply(far.id, editing({ "near.txt": "near\n" }), { machine: "", mode: "auto" })
      .catch((error) => error);
    await wisp.waitFor("the packing to begin", () => existsSync(reached));
    await box.crash();
    assert.match((await moving).hint, /goes on by itself/);
    await held.open();
    const { movedTo } = await wisp.until(far.id, ({ archived }) => archived);
    home = await wisp.until(movedTo.session, ({ turns, state }) => turns === 2 && state === "done");
    assert.equal(await Deno.readTextFile(`${home.cwd}/late.txt`), "by hand\n");
  });

  await t.step("Auto still checks it, and it updates and merges the same pull request", async () => {
    assert.equal(currentVerdict(home), "passed");
    assert.deepEqual([home.ship.pr.number, home.ship.pr.state], [1, "open"]);
    await shipSession(api, home.id);
    assert.equal(github.pulls.length, 1);
    assert.match(github.pulls[0].body, /far\.txt.*near\.txt/s);
    await mergeSession(api, home.id);
    assert.equal(await git(network.origin, "show", "release:near.txt"), "near");
  });
});
