import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { accessStatus } from "../../src/client/access.ts";
import { Panels } from "../../src/client/panels.ts";
import { accessibilityFaults, eventually, openApp, PHONE, type TestApp, visit } from "../support/browser.ts";
import { startMcpServer } from "../support/mcp_server.ts";
import { startPushService } from "../support/push_service.ts";
import { makeRepo, writeFiles } from "../support/repo.ts";
import { PATIENCE_MS } from "../support/wait.ts";
import { script, startWisp, type TestWisp } from "../support/wisp.ts";

const press = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

Deno.test("the panels, and the app from a phone", async (test) => {
  await using wisp = await startWisp();
  await writeFiles(wisp.env.HOME, { ".claude/settings.json": '{"enabledPlugins":{"lint@shop":true}}' });
  const { id } = await wisp.launch(script.approve("npm test").say("Done."));
  await wisp.api.answer(id, (await wisp.until(id, "waiting")).requests[0].id, { kind: "allow", always: true });
  await using app = await openApp(wisp, `/s/${id}`, { permissions: ["notifications"] });
  await test.step("a skill is installed, a server signed in to, a template edited and a rule revoked", () =>
    usePanels(wisp, app));
  await test.step("a push becomes a notification, and a phone signs in over plain HTTP and hears a report", () =>
    useDevices(wisp, app));
});

async function usePanels(wisp: TestWisp, app: TestApp) {
  await using remote = startMcpServer("otter");
  const description = `Reads <b>PDFs</b>${" and more".repeat(50)}`;
  await makeRepo(`${wisp.dir}/pdf`, { "SKILL.md": `---\ndescription: ${description}\n---\nDo it.` });
  const { page } = app;
  const dialog = page.getByRole("dialog");
  await press(page, "Workbench");
  await page.getByRole("tab", { name: "Harness" }).click();
  await press(page, "Install");
  await dialog.getByLabel("Git repo").fill(`${wisp.dir}/pdf`);
  await press(dialog, "Install");
  await page.getByText(/^Reads <b>PDFs<.b>.{100,150}…$/).waitFor();
  for (const name of ["pdf", "lint@shop"]) await page.getByRole("switch", { name }).click();
  const panel = () => new Panels(wisp.api).harness("claude");
  await eventually(() => panel().then(({ skills, plugins }) => [skills[0].enabled, plugins![0].enabled]), [
    false,
    false,
  ]);

  await press(page, "Add");
  await dialog.getByLabel(/^Name/).fill("docs");
  await dialog.getByLabel("Address or command").fill(remote.url);
  await dialog.getByLabel("Keys").fill("X-Team=SECRET");
  await press(dialog, "Add");
  await press(page, "Test connection");
  const [signInTab] = await Promise.all([app.context.waitForEvent("page"), press(page, "Sign in")]);
  await signInTab.getByText("wisp is signed in to docs").waitFor();
  await signInTab.close();
  await page.getByText("X-Team · signed in").waitFor();
  await press(page, "Test connection");
  await page.getByText("1 tool: lookup").waitFor();
  assert.doesNotMatch(await page.content(), /SECRET/);

  await press(page, "Edit review");
  await dialog.getByLabel(/^Text/).fill("---\nmode: wild\n---\nBe strict.");
  await press(dialog, "Save");
  await dialog.getByRole("alert").getByText("mode").waitFor();
  await dialog.getByLabel(/^Text/).fill("Be strict.");
  await page.keyboard.press("Escape");
  await press(page, "Keep editing");
  await press(dialog, "Save");
  await page.getByRole("region", { name: "Subagent templates" }).getByText("Be strict.").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);

  await press(page, "Always rules and the audit log");
  await page.getByRole("region", { name: "Audit log" }).getByText("Always", { exact: true }).waitFor();
  await press(page, "Revoke Bash(npm test:*)");
  await eventually(() => page.getByRole("region", { name: "Audit log" }).locator(".badge").allTextContents(), [
    "Revoked",
    "Always",
  ]);
}

async function useDevices(wisp: TestWisp, app: TestApp) {
  await using service = startPushService();
  const { page } = app;
  await visit(page, "/devices");
  await press(page, "Turn on");
  await page.getByLabel("Port", { exact: true }).fill("0");
  await page.getByLabel("Names").fill("wisp.test");
  await page.getByRole("dialog").getByLabel(/^Password/).fill("correct horse battery");
  await press(page.getByRole("dialog"), "Turn on");
  await page.getByText("On, as wisp.test").waitFor();

  // A browser subscribes at its maker's service, so that one call is replaced.
  await page.evaluate((subscription) => {
    PushManager.prototype.subscribe = () => Promise.resolve({ toJSON: () => subscription });
  }, service.subscription);
  await page.getByRole("switch", { name: "Push to this browser" }).click();
  const data = JSON.stringify(await service.got(/^A test/));
  const devTools = await app.context.newCDPSession(page);
  const registered = new Promise((resolve) =>
    devTools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => first && resolve(first))
  );
  await devTools.send("ServiceWorker.enable");
  const [worker] = app.context.serviceWorkers();
  await worker.evaluate(() =>
    void (registration.showNotification = (title) => Promise.resolve(globalThis.shown = title))
  );
  await devTools.send("ServiceWorker.deliverPushMessage", {
    origin: wisp.url,
    registrationId: (await registered).registrationId,
    data,
  });
  await eventually(() => worker.evaluate(() => globalThis.shown), "A test from wisp");

  // By a name, as no loopback address would be, the page is not a secure context. As a proxy, the port gets every name.
  const proxy = { server: `http://127.0.0.1:${(await accessStatus(wisp.api)).address!.port}` };
  await using phone = await app.context.browser()!.newPage({ ...PHONE, proxy, reducedMotion: "reduce" });
  phone.setDefaultTimeout(PATIENCE_MS);
  const faults: Error[] = [];
  phone.on("pageerror", (error) => faults.push(error));
  // A test machine has no voice and no speaker.
  await phone.addInitScript(() => {
    globalThis.heard = [];
    speechSynthesis.getVoices = () => [{ name: "Cloud", lang: "en" }, { name: "Own", lang: "en", localService: true }];
    speechSynthesis.speak = ({ text, voice }) => heard.push(`${voice.name}: ${text}`);
    globalThis.SpeechSynthesisUtterance = function (text) {
      this.text = text;
    };
    OscillatorNode.prototype.start = function () {
      heard.push(this.frequency.value);
    };
    OscillatorNode.prototype.stop = () => {};
  });
  await phone.goto("http://wisp.test");
  assert.equal(await phone.evaluate(() => isSecureContext), false);
  await phone.getByLabel("Password").fill("wrong");
  await press(phone, "Sign in");
  await phone.getByText("That is not the password").waitFor();
  await phone.getByLabel("Password").fill("correct horse battery");
  await press(phone, "Sign in");
  await phone.locator(".app").waitFor();
  await visit(phone, "/settings");
  await phone.getByRole("switch", { name: "Sounds" }).click();
  const { id } = await wisp.launch(script.say("It works. See `a.ts`."));
  const heard = () => phone.evaluate(() => globalThis.heard);
  await eventually(heard, [660, 880, 660, 880]);
  await visit(phone, `/s/${id}`);
  await phone.locator(".pane-header").getByRole("button", { name: "Session menu" }).click();
  await phone.getByRole("menuitem", { name: "Read aloud" }).click();
  await eventually(async () => (await heard()).slice(4), ["Own: It works.", "Own: See a.ts."]);
  await press(phone, "Stop reading");

  assert.deepEqual(await accessibilityFaults(page), []);
  await press(page, "Sign out");
  await phone.getByRole("heading", { name: "Sign in to wisp" }).waitFor();
  assert.deepEqual(faults, []);
}
