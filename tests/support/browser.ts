import assert from "node:assert/strict";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { programPath } from "./needs.ts";
import { PATIENCE_MS } from "./wait.ts";
import type { TestWisp } from "./wisp.ts";

export const DESKTOP = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

/** `WISP_TEST_CHROMIUM`, or else Chromium or Chrome on PATH. */
export function chromiumPath(): string {
  const path = Deno.env.get("WISP_TEST_CHROMIUM") ??
    ["chromium", "chromium-browser", "google-chrome"].map((name) => programPath(name)).find(Boolean);
  if (!path) throw new Error("Chromium is not on PATH. Install it, or name it in WISP_TEST_CHROMIUM.");
  return path;
}

export interface TestBrowser extends AsyncDisposable {
  context: BrowserContext;
}

let shared: Promise<Browser> | undefined;
let holders = 0;

async function release(): Promise<void> {
  if (--holders > 0) return;
  const closing = shared;
  shared = undefined;
  await (await closing)?.close();
}

// The tests of one file share a Chromium. In a script these hooks do nothing, so it closes with its last profile.
Deno.test.beforeAll(() => void holders++);
Deno.test.afterAll(release);

/** A browser with an empty profile. Disposing of it fails if a page threw, or asked another host for anything. */
export async function startBrowser(options: BrowserContextOptions = {}): Promise<TestBrowser> {
  const browser = await (shared ??= chromium.launch({ executablePath: chromiumPath(), args: ["--disable-gpu"] }));
  holders++;
  const context = await browser.newContext({ ...DESKTOP, reducedMotion: "reduce", locale: "en-US", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(`${error.error().stack}`));
  context.on(
    "request",
    (request) => /^(blob:)?http:\/\/(127\.0\.0\.1|localhost):/.test(request.url()) || faults.push(request.url()),
  );
  return {
    context,
    async [Symbol.asyncDispose]() {
      await context.close();
      await release();
      assert.deepEqual(faults, []);
    },
  };
}

export async function newLink(wisp: TestWisp): Promise<string> {
  return (await wisp.api.call<{ url: string }>("POST", "/api/links")).url;
}

export interface TestApp extends TestBrowser {
  page: Page;
}

/** The app, signed in through a one-time link, at `path` (such as `/s/ID`). */
export async function openApp(wisp: TestWisp, path = "/", options: BrowserContextOptions = {}): Promise<TestApp> {
  const browser = await startBrowser(options);
  try {
    const page = await browser.context.newPage();
    await page.goto(await newLink(wisp));
    await page.locator(".app").waitFor();
    if (path !== "/") await visit(page, path);
    return { ...browser, page };
  } catch (error) {
    await browser[Symbol.asyncDispose]();
    throw error;
  }
}

export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(new URL(`/#${path}`, page.url()).href);
}

/** Waits until `read` gives `expected`, and otherwise fails with the difference. */
export async function eventually<T>(read: () => T | Promise<T>, expected: T): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (true) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
  }
}

/** The titles in each group of the queue, from the top. */
export function queueOf(page: Page): Promise<Record<string, string[]>> {
  return page.locator(".queue-group").evaluateAll((groups) =>
    Object.fromEntries(groups.map((group) => [
      group.ariaLabel,
      [...group.querySelectorAll(".queue-title")].map((title) => title.textContent),
    ]))
  );
}

/** What axe finds serious or critical on the page as it is. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  const { AxeBuilder } = await import("@axe-core/playwright");
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
