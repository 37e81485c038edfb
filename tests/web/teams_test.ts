import assert from "node:assert/strict";
import { accessibilityFaults, DESKTOP, eventually, openApp, queueOf, visit } from "../support/browser.ts";
import { writeFiles } from "../support/repo.ts";
import { delegate, helpersOf } from "../support/teams.ts";
import { script, startWisp } from "../support/wisp.ts";

Deno.test("a team is put together in the launcher, and its helpers are answered, stopped and landed on the lead's card", async () => {
  await using wisp = await startWisp({ files: { "a.txt": "a\n" }, settings: { mode: "edits" } });
  await wisp.api.addProject(wisp.repo);
  await using app = await openApp(wisp);
  const { page } = app;
  await page.getByRole("button", { name: "Options" }).click();
  await page.getByRole("button", { name: "Team", exact: true }).click();
  await page.getByRole("button", { name: "Add a member" }).click();
  await page.getByLabel("At once").selectOption("3");
  await page.getByLabel("For").pressSequentially("unit tests");
  assert.deepEqual(await accessibilityFaults(page), []);
  const done = page.getByRole("dialog").getByRole("button", { name: "Done" });
  await page.setViewportSize({ width: 390, height: 320 });
  await eventually(() => done.evaluate((button) => button.getBoundingClientRect().bottom < innerHeight), true);
  await page.setViewportSize(DESKTOP.viewport);
  await done.click();
  const tasks = [
    script.titled("First").write("a.txt", "first\n"),
    script.titled("Second").ask("Go on?", ["Carry on"]).write("a.txt", "second\n"),
    script.titled("Slow").hang(),
  ];
  await page.getByLabel("Describe a task").fill(String(delegate(tasks).titled("Lead")));
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await eventually(() => queueOf(page), { "Needs you": ["Lead"] });
  const [lead] = await wisp.api.sessions();
  assert.deepEqual(lead.team?.members, [{ agent: "claude", count: 3, purpose: "unit tests" }]);
  await helpersOf(wisp, lead.id, ([first]) => first.state === "done");

  await visit(page, `/s/${lead.id}`);
  await page.locator(".request").getByText("Go on? (from the helper “Second”)").waitFor();
  await page.getByRole("button", { name: "Carry on" }).click();
  const team = page.getByRole("region", { name: "Team" });
  await eventually(() => team.locator(".badge").allTextContents(), ["Finished", "Not landed", "Working"]);
  assert.match(
    (await team.getByRole("group", { name: "First" }).textContent())!,
    /Claude Code · general · <?\$0\.\d\d/,
  );
  assert.deepEqual(await accessibilityFaults(page), []);
  await team.getByRole("button", { name: "Stop Slow" }).click();
  await wisp.until(lead.id, "done");
  await team.getByRole("button", { name: "Land" }).click();
  await page.getByRole("button", { name: "Land with conflict markers" }).click();
  await eventually(() => team.locator(".badge").allTextContents(), ["Finished", "Finished", "Stopped"]);
  assert.match(Deno.readTextFileSync(`${lead.cwd}/a.txt`), /first\n=======\nsecond\n/);

  await team.getByRole("link", { name: "Second" }).click();
  await page.getByText("A helper (general) of Lead: landed with conflict markers in a.txt.").waitFor();
});

Deno.test("instructions, related folders and arguments are set in Settings, and the user's commands are in the / menu", async () => {
  await using wisp = await startWisp();
  await writeFiles(wisp.repo, { ".claude/commands/tidy.md": "---\ndescription: Tidy a file\n---\nTidy $ARGUMENTS." });
  const { id, project } = await wisp.launch("Hello");
  await wisp.until(id, "done");
  await using app = await openApp(wisp, "/settings");
  const { page } = app;
  await page.getByLabel("Instructions").fill("Be brief.");
  await page.getByLabel("Arguments for Claude Code").fill(`--chrome --name "my run"`);
  await page.getByLabel("Related folders").focus();
  await eventually(async () => {
    const { instructions, extraArgs } = await wisp.api.settings();
    return [instructions, extraArgs];
  }, ["Be brief.", { claude: ["--chrome", "--name", "my run"] }]);
  assert.deepEqual(await accessibilityFaults(page), []);

  await visit(page, `/projects/${project!.id}`);
  await page.getByText("These are added to those in Settings.").waitFor();
  await page.getByLabel("Related folders").fill(`${wisp.dir}/home\n`);
  await page.getByLabel("Instructions").focus();
  await eventually(async () => (await wisp.api.projects())[0].settings.also, [`${wisp.dir}/home`]);

  await wisp.api.updateSettings({ extraArgs: null });
  await visit(page, `/s/${id}`);
  const field = page.getByLabel("Reply", { exact: true });
  await field.fill("/ti");
  await eventually(() => page.getByRole("option").allTextContents(), ["/tidyTidy a file"]);
  await field.press("Enter");
  await field.pressSequentially("README.md");
  await field.press("Enter");
  await eventually(() => wisp.promptsSeenByAgent(id), ["Hello", "Tidy README.md."]);
});
