import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { accessibilityFaults, eventually, openApp } from "../support/browser.ts";
import { claudeConversation } from "../support/conversations.ts";
import { script, startWisp } from "../support/wisp.ts";

async function send(page: Page, text: unknown) {
  const composer = page.locator("#composer");
  await composer.fill(`${text} `);
  await composer.press("Enter");
}

Deno.test("a side question shows under its turn, goes on as a thread while the agent works, and is merged", async () => {
  await using wisp = await startWisp();
  const gate = wisp.gate();
  const { id } = await wisp.launch(script.titled("Add a parser").say("Starting.").waitForFile(gate).say("Built."));
  await wisp.waitFor("the agent to speak", async () => (await wisp.messages(id)).length > 0);
  await using app = await openApp(wisp, `/s/${id}`);
  const { page } = app;
  const tip = page.getByText("without interrupting it");
  await tip.waitFor();

  const questions = page.getByRole("article", { name: "Turn 1" }).getByRole("region", { name: "Side questions" });
  const interrupt = page.getByRole("button", { name: "Interrupt" });
  await interrupt.waitFor();
  await page.locator("#composer").fill("/btw Why?");
  await interrupt.waitFor({ state: "detached" });
  await send(page, `/btw ${script.hang()}`);
  await questions.getByRole("button", { name: "Stop and dismiss" }).click();
  await questions.waitFor({ state: "detached" });
  assert.equal(await tip.count(), 0);
  await send(page, `/btw ${script.titled("Why by hand?").say("It is **faster**.")}`);
  await questions.locator("strong").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);

  await questions.getByRole("button", { name: "Follow up" }).click();
  const thread = page.getByRole("region", { name: "Side thread" });
  await thread.waitFor();
  await send(page, script.titled("By how much?").say("Twice."));
  await eventually(() => thread.locator("[aria-live]").allTextContents(), ["It is faster.", "Twice."]);
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.deepEqual(await wisp.api.session(id).then(({ state, turns }) => [state, turns]), ["running", 1]);

  await gate.open();
  await wisp.until(id, "done");
  await thread.getByRole("button", { name: "Merge" }).click();
  await page.getByRole("button", { name: "Merge anyway" }).click();
  await thread.waitFor({ state: "detached" });
  assert.match((await wisp.api.session(id)).turn.prompt, /By how much\?.*Assistant: Twice\./s);
});

Deno.test("a conversation is imported, offered to a terminal, and forked from an earlier turn", async () => {
  await using wisp = await startWisp();
  await claudeConversation(wisp, wisp.repo);
  await using app = await openApp(wisp);
  const { page } = app;
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("Import a conversation");
  await page.getByRole("option", { name: "Import a conversation" }).first().click();
  const button = page.getByRole("button", { name: "Import Add the café menu" });
  await button.waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await button.click();
  await page.getByRole("article", { name: "Turn 2" }).getByText("They add up.").waitFor();
  const [{ id }] = await wisp.api.sessions();

  await send(page, "/takeover");
  await page.getByRole("button", { name: "Open a terminal" }).click();
  await page.getByText("found no terminal").waitFor();
  assert.match((await page.getByRole("dialog").locator("code").textContent())!, new RegExp(` takeover ${id}$`));
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.keyboard.press("Escape");

  await send(page, "One more thing");
  await page.getByRole("button", { name: /^Turn 2/ }).click();
  await page.getByRole("button", { name: "Fork from here" }).click();
  await page.getByRole("link", { name: "Forked after turn 2" }).waitFor();
  await page.getByRole("article", { name: "Turn 2" }).getByText("Inherited from the original").waitFor();
});
