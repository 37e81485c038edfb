import assert from "node:assert/strict";
import { dirname } from "node:path";
import { namesIn } from "../../src/git/disk.ts";
import { exec } from "../../src/process/exec.ts";
import { CHECKOUT } from "../support/installed.ts";
import { programPath, testNeeding } from "../support/needs.ts";
import { linesOf, spareOf } from "../support/ready.ts";
import { tempFolder } from "../support/temp.ts";
import { finish } from "../support/turns.ts";
import { script, startWisp, waitFor } from "../support/wisp.ts";

/** Debian keeps the server's programs off PATH. */
const DEBIAN = namesIn("/usr/lib/postgresql").map((version) => `/usr/lib/postgresql/${version}/bin`);
const INITDB = programPath("initdb", DEBIAN);
const NOBODY = 65534;

/** A server of the test's own, on a socket in a temporary folder. It will not run as root. */
async function startPostgres() {
  const bin = dirname(Deno.realPathSync(INITDB!));
  const folder = await tempFolder();
  const { dir } = folder;
  const user = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) await Deno.chown(dir, NOBODY, NOBODY);
  const command = (name: string, args: string[]) =>
    new Deno.Command(`${bin}/${name}`, { args: ["-D", `${dir}/data`, ...args], cwd: dir, stderr: "null", ...user });
  assert.ok((await command("initdb", ["--no-sync", "--no-locale", "--auth=trust", "-U", "dev"]).output()).success);
  const server = command("postgres", ["-F", "-k", dir, "-c", "listen_addresses="]).spawn();
  const env = { PGHOST: dir, PGUSER: "dev" };
  const psql = (database: string, sql: string) => exec([`${bin}/psql`, "-AtXc", sql, database], { env });
  await waitFor("Postgres to answer", async () => (await psql("postgres", "select 1")).code === 0);
  return {
    bin,
    env,
    async rows(database: string, sql: string) {
      const { code, stdout, stderr } = await psql(database, sql);
      assert.equal(code, 0, stderr);
      return stdout.split("\n").filter(Boolean);
    },
    async [Symbol.asyncDispose]() {
      server.kill("SIGQUIT");
      await server.status;
      await folder[Symbol.asyncDispose]();
    },
  };
}

const testWithPostgres = testNeeding({ initdb: INITDB });

testWithPostgres("the manual's Postgres example gives each session a database", async () => {
  await using postgres = await startPostgres();
  await postgres.rows("postgres", "create database app_dev");
  await postgres.rows("app_dev", "create table notes as select 'seed' as text");
  await using wisp = await startWisp({ env: postgres.env, start: false });
  wisp.env.PATH = `${postgres.bin}:${wisp.env.PATH}`;
  await wisp.start();
  const manual = await Deno.readTextFile(`${CHECKOUT}/docs/project-setup.md`);
  const [, example] = /## Example: a Postgres.*?```sh\n(.*?)```/s.exec(manual)!;
  const wispInShell = `wisp() { ${wisp.command.map((word) => `'${word}'`).join(" ")} "$@"; }`;
  const typed = await exec(["sh", "-ec", `${wispInShell}\n${example}`], { cwd: wisp.repo, env: wisp.env });
  assert.equal(typed.code, 0, typed.stderr);

  const noting = (text: string) =>
    script.shell(`psql -qAt "$DATABASE_URL" -c "insert into notes values ('${text}')" -c "table notes" > seen`);
  const fresh = await finish(wisp, noting("first"));
  const spare = await spareOf(wisp);
  const second = await finish(wisp, noting("second"));
  assert.equal(second.cwd, spare);
  assert.deepEqual(
    [await linesOf(`${fresh.cwd}/seen`), await linesOf(`${spare}/seen`), await postgres.rows("app_dev", "table notes")],
    [["seed", "first"], ["seed", "second"], ["seed"]],
  );

  await wisp.api.remove(fresh.id);
  const databases = await postgres.rows("postgres", "select datname from pg_database");
  assert.deepEqual([fresh, second].map(({ id }) => databases.includes(`app_${id}`)), [false, true]);
});
