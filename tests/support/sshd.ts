import { userInfo } from "node:os";
import { shellLine } from "../../src/handoff/desktop.ts";
import { exec } from "../../src/process/exec.ts";
import { programPath, testNeeding } from "./needs.ts";
import { kill, processesWith } from "./processes.ts";
import { git } from "./repo.ts";
import { startWisp, type TestWisp, waitFor, type WispOptions } from "./wisp.ts";

export const SSHD = programPath("/usr/sbin/sshd");

export const testWithSshd = testNeeding({ sshd: SSHD });

interface MachineOptions {
  /** It has no wisp. */
  bare?: boolean;
  /** Its host key is known. */
  trusted?: boolean;
  env?: Record<string, string>;
}

async function makeKey(path: string): Promise<string> {
  await exec(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path]);
  return (await Deno.readTextFile(`${path}.pub`)).trim();
}

function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/**
 * A wisp whose `ssh` reaches a real sshd on loopback, with a config and keys of its own. Each key signs in to another
 * home and data folder, so each alias is a machine. The wisp's repo has a bare repo as its origin.
 */
export class Network implements AsyncDisposable {
  readonly wisp: TestWisp;
  readonly origin: string;
  readonly dir: string;
  readonly #port = freePort();
  readonly #machines: TestWisp[] = [];
  #sshd?: Deno.ChildProcess;

  private constructor(wisp: TestWisp) {
    this.wisp = wisp;
    this.origin = `${wisp.dir}/origin/app.git`;
    this.dir = `${wisp.dir}/ssh`;
  }

  /** `wisp` must not have been started. Disposing of the network disposes of it. */
  static async around(wisp: TestWisp, repo = wisp.repo): Promise<Network> {
    const network = new Network(wisp);
    try {
      await network.#start(repo);
      return network;
    } catch (error) {
      await network[Symbol.asyncDispose]();
      throw error;
    }
  }

  static async start(options: WispOptions = {}): Promise<Network> {
    const network = await Network.around(await startWisp({ ...options, start: false }));
    await network.wisp.start();
    return network;
  }

  async #start(repo: string): Promise<void> {
    const { dir, wisp } = this;
    await git(wisp.dir, "clone", "-q", "--bare", repo, this.origin);
    await git(repo, "remote", "add", "origin", this.origin);
    await Deno.mkdir(`${dir}/bin`, { recursive: true });
    // ssh finds its config by the account's home, and not by HOME.
    this.program("ssh", `exec /usr/bin/ssh -F ${dir}/config "$@"`);
    Object.assign(wisp.env, { PATH: `${dir}/bin:${wisp.env.PATH}`, TMPDIR: dir });
    await Deno.writeTextFile(`${dir}/known_hosts`, `trusted ${await makeKey(`${dir}/host`)}\n`);
    await Deno.writeTextFile(`${dir}/authorized_keys`, "");
    await Deno.writeTextFile(`${dir}/config`, "");
    const settings = [
      `ListenAddress 127.0.0.1:${this.#port}`,
      `HostKey ${dir}/host`,
      `AuthorizedKeysFile ${dir}/authorized_keys`,
      `SetEnv HOME=${dir}`,
      "AuthenticationMethods publickey",
      "PidFile none",
      "StrictModes no",
      "PermitUserRC no",
      "MaxStartups 100",
    ];
    await Deno.writeTextFile(`${dir}/sshd_config`, `${settings.join("\n")}\n`);
    // As root it insists on this folder, which the system's own service would have made.
    if (Deno.uid() === 0) await Deno.mkdir("/run/sshd", { recursive: true });
    const args = ["-D", "-f", `${dir}/sshd_config`, "-E", `${dir}/sshd.log`];
    this.#sshd = new Deno.Command(SSHD!, { args, clearEnv: true, stdin: "null", stdout: "null" }).spawn();
    await waitFor("sshd to listen", async () => {
      return (await Deno.readTextFile(`${dir}/sshd.log`).catch(() => "")).includes("Server listening");
    });
  }

  /** Puts a shell script on this computer's PATH, or with `machine` on that machine's. */
  program(name: string, script: string, machine?: TestWisp): void {
    const path = `${machine?.dir ?? this.dir}/bin/${name}`;
    Deno.writeTextFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** Makes the alias `name`. Unless it is `bare`, the machine has this build of wisp on its PATH. */
  async machine(name: string, { bare = false, trusted = true, env = {} }: MachineOptions = {}): Promise<TestWisp> {
    const machine = await startWisp({ start: false, env });
    this.#machines.push(machine);
    await Deno.mkdir(`${machine.dir}/bin`);
    if (!bare) this.program("wisp", `exec ${shellLine(machine.command)} "$@"`, machine);
    await Deno.writeTextFile(`${machine.env.HOME}/.gitconfig`, "[user]\nname = Remote\nemail = remote@example.com\n");
    // Its daemon asks a login shell for the agents' environment, which must not be this computer's own.
    const profile = shellLine(Object.entries(env).map((pair) => pair.join("=")));
    this.program("login", `shift $(($# < 2 ? $# : 2)); exec env ${profile} /bin/sh "$@"`, machine);
    Object.assign(machine.env, { PATH: `${machine.dir}/bin:${machine.env.PATH}`, SHELL: `${machine.dir}/bin/login` });
    const variables = Object.entries(machine.env).map((pair) => pair.join("="));
    const enter = `exec env -i ${shellLine(variables)} TERM="$TERM" /bin/sh -c "$SSH_ORIGINAL_COMMAND"`;
    this.program("enter", `printf 'Welcome, with no end of line'; cd ${machine.env.HOME}; ${enter}`, machine);

    const key = await makeKey(`${machine.dir}/key`);
    await Deno.writeTextFile(`${this.dir}/authorized_keys`, `command="${machine.dir}/bin/enter" ${key}\n`, {
      append: true,
    });
    const entry = [
      `Host ${name}`,
      "HostName 127.0.0.1",
      `Port ${this.#port}`,
      `User ${userInfo().username}`,
      `IdentityFile ${machine.dir}/key`,
      "IdentitiesOnly yes",
      "IdentityAgent none",
      `HostKeyAlias ${trusted ? "trusted" : "unknown"}`,
      `UserKnownHostsFile ${this.dir}/known_hosts`,
      "GlobalKnownHostsFile /dev/null",
      "KexAlgorithms curve25519-sha256",
    ];
    await Deno.writeTextFile(`${this.dir}/config`, `${entry.join("\n")}\n`, { append: true });
    return machine;
  }

  /** Makes a machine and adds it. */
  async add(name: string, options?: MachineOptions): Promise<TestWisp> {
    const machine = await this.machine(name, options);
    await this.wisp.api.call("POST", "/api/machines", { json: { host: name } });
    return machine;
  }

  /** The ssh processes that this network's wisp has open to `name`. */
  async links(name: string): Promise<number[]> {
    const ours = await processesWith(`-F ${this.dir}/config `);
    return (await processesWith(` -- ${name} sh -c `)).filter((pid) => ours.includes(pid));
  }

  /** Ends the link, and has every new one fail, until the result is called. */
  async cut(name: string): Promise<() => void> {
    const config = `${this.dir}/config`;
    const dead = `Host ${name}\nProxyCommand false\n`;
    Deno.writeTextFileSync(config, dead + Deno.readTextFileSync(config));
    for (const pid of await this.links(name)) kill(pid, "SIGKILL");
    return () => Deno.writeTextFileSync(config, Deno.readTextFileSync(config).replace(dead, ""));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#sshd?.kill();
    await this.#sshd?.status;
    // This computer goes first, or it would start their daemons again.
    await this.wisp[Symbol.asyncDispose]();
    await Promise.all(this.#machines.map((machine) => machine[Symbol.asyncDispose]()));
  }
}
