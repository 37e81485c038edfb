import assert from "node:assert/strict";
import { startAuto } from "../support/auto/rig.ts";
import { accessibilityFaults, eventually, openApp, visit } from "../support/browser.ts";

Deno.test("the app launches with Auto, shows its steps, takes a rating, and charts the usage", async () => {
  const act = `if [ "$MODEL" = big ]; then echo 'echo no' > checks/a; else echo 'echo ok' > checks/a; echo x > fix; fi`;
  const settings = { mode: "auto" as const, prices: { codex: { input: 1, output: 2 } }, dailyBudgetUsd: 10 };
  await using wisp = await startAuto({
    models: ["big", "opus", "wee-mini"],
    act,
    settings: { ...settings, autoTestSeconds: 90 },
  });
  await using app = await openApp(wisp, "/settings");
  const { page } = app;
  await page.getByLabel("Send new failures back").selectOption("0");
  await page.getByLabel("codex:wee-mini").selectOption("excluded");
  await eventually(async () => {
    const { autoRepairs, autoExclude } = await wisp.api.settings();
    return [autoRepairs, autoExclude];
  }, [0, ["codex:wee-mini"]]);
  for (const [typed, saved] of [["", 600], ["120", 120]] as const) {
    await page.getByLabel("Time limit for the tests").fill(typed);
    await page.keyboard.press("Enter");
    await eventually(async () => (await wisp.api.settings()).autoTestSeconds, saved);
    await eventually(() => page.getByLabel("Time limit for the tests").inputValue(), `${saved}`);
  }

  await page.getByRole("button", { name: "Explain a pick" }).click();
  await page.getByLabel("A task", { exact: true }).fill("Update the README");
  await page.getByText("This reads as docs").waitFor();

  await visit(page, "/");
  await page.getByRole("button", { name: "Options" }).click();
  await page.getByRole("button", { name: /^Important/ }).click();
  await page.locator("#launcher").fill("Fix the crash on saving");
  await page.keyboard.press("Enter");
  const first = await wisp.waitFor("the launch", async () => (await wisp.api.sessions({})).at(-1));
  const last = await wisp.result(first.id);
  assert.deepEqual([first.auto!.important, first.model, last.model], [true, "big", "opus"]);

  await visit(page, `/s/${first.id}`);
  const steps = page.getByRole("region", { name: "Auto" }).getByRole("listitem");
  await eventually(() => steps.count(), 3);
  await steps.getByRole("link", { name: "Open" }).click();
  await steps.getByText("sh run.sh passed").waitFor();
  await page.getByRole("button", { name: "Poor work" }).click();
  await eventually(async () => (await wisp.api.session(last.id)).rating, { verdict: "down" });
  await page.locator(".card-footer textarea").fill("/feedback up Neat after all");
  await page.keyboard.press("Enter");
  await eventually(async () => (await wisp.api.session(last.id)).rating, { verdict: "up", note: "Neat after all" });
  assert.deepEqual(await accessibilityFaults(page), []);

  await visit(page, "/usage");
  await page.getByRole("button", { name: "By model" }).click();
  await eventually(() => page.locator(".usage-table tbody td").allTextContents(), [
    ...["codex:big", "~$1.20 estimated", "1", "0% (0 of 1)", "0% (0 of 1)"],
    ...["codex:opus", "~$1.20 estimated", "1", "100% (1 of 1)", "0% (0 of 1)"],
  ]);
  assert.equal(await page.locator(".chart").count(), 3);
});

Deno.test("badges tell old failures from a pass, a Pick does not hide bad news, and wisp asks in its own name", async () => {
  const act = `case "$MODEL $PROMPT" in
    big*Break* | *Worsen*) echo 'echo no' > checks/a;;
    *Break*) rm tests/*;;
    *) echo x > fix;;
  esac`;
  const files = { "checks/old": "echo no", "tests/sum_test.sh": "true\n" };
  const settings = { autoBestOfTwo: true, autoRepairs: 0, autoHandOver: false };
  await using wisp = await startAuto({ models: ["big", "opus"], act, files, settings });
  const [careful, contest] = await Promise.all([
    wisp.auto("Fix it", { mode: "edits" }),
    wisp.auto("Break it", { model: "best" }),
  ]);
  await using app = await openApp(wisp, `/s/${careful.id}`);
  const { page } = app;
  const badges = () => page.locator(".pane-header .badge").filter({ hasNotText: "Finished" }).allTextContents();
  await page.getByRole("heading", { name: "wisp asks to run a command" }).waitFor();
  await page.getByRole("button", { name: /^Allow/ }).click();
  await eventually(badges, ["No new failures"]);

  const pick = await wisp.result(contest.id);
  await visit(page, `/s/${pick.id}`);
  await eventually(badges, ["Pick", "Tests weakened"]);
  await wisp.reply(pick.id, "Worsen it");
  await eventually(badges, ["Pick", "Tests fail"]);
});
