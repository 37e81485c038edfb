import assert from "node:assert/strict";
import { exec } from "../../src/process/exec.ts";
import { launchd, systemd } from "../../src/service/units.ts";
import { programPath, testNeeding } from "../support/needs.ts";

const ANALYZE = programPath("systemd-analyze");
const testWithSystemd = testNeeding({ "systemd-analyze": ANALYZE });

testWithSystemd("systemd accepts the unit", async () => {
  const dir = await Deno.makeTempDir();
  try {
    const program = `${dir}/100%h é $HOME wisp`;
    await Deno.writeTextFile(program, "#!/bin/sh\n", { mode: 0o755 });
    const env = { HOME: dir, WISP_HOME: `${dir}/"a" %h\\` };
    const { text } = systemd({ name: "wisp", command: [program, "daemon", "run"], env });
    assert.match(text, /^KillMode=process$/m);
    const verify = async (unit: string) => {
      await Deno.writeTextFile(`${dir}/wisp.service`, unit);
      const { code, stderr } = await exec([ANALYZE, "--user", "verify", `${dir}/wisp.service`], {
        env: { HOME: dir, XDG_RUNTIME_DIR: dir },
      });
      return [code, stderr.split("\n").filter((line) => line.includes("wisp.service"))];
    };
    assert.deepEqual(await verify(text), [0, []]);
    assert.notDeepEqual(await verify(text.replaceAll("%%", "%")), [0, []]);
  } finally {
    await Deno.remove(dir, { recursive: true });
  }
});

Deno.test("the property list keeps agents alive, and a path stays text in it", () => {
  const { path, text, enable } = launchd({
    name: "wisp",
    command: ["/a&b/<wisp>", "daemon"],
    env: { HOME: "/Users/zoë" },
  }, 501);
  assert.equal(path, "/Users/zoë/Library/LaunchAgents/local.wisp.plist");
  assert.deepEqual(enable.at(-1), ["launchctl", "bootstrap", "gui/501", path]);
  const flat = text.replace(/\n */g, "");
  assert.match(flat, /<key>AbandonProcessGroup<\/key><true\/>/);
  assert.match(flat, /<key>KeepAlive<\/key><dict><key>SuccessfulExit<\/key><false\/><\/dict>/);
  assert.match(flat, /<array><string>\/a&#38;b\/&#60;wisp&#62;<\/string><string>daemon<\/string><\/array>/);
});
