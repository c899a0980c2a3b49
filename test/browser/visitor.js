// What a visitor does in the playground.
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { builtPlayground, ISOLATION, launch, serve } from './support.js';

export const DOUBLE = `#version 460
layout(binding = 0) buffer Values { float values[]; };
void main() {
  values[gl_GlobalInvocationID.x] *= 2.0;
}`;

let browser;
export const hosts = {};

/** Starts the browser and the hosts for one file of tests. */
export function usePlayground() {
  beforeAll(async () => {
    browser = await launch();
    hosts.plain = await serve(builtPlayground);
    hosts.isolated = await serve(builtPlayground, ISOLATION);
  });
  afterAll(async () => {
    await browser.close();
    for (const host of Object.values(hosts)) host.close();
  });
}

export const settled = (page) => page.waitForSelector('body:has(#status[aria-busy=false]):has(#run:not(.stop))');
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const sourceOf = async (page) => (await texts(page, '#editor .cm-line')).join('\n');
export const soon = (page, selector) => expect.poll(async () => (await texts(page, selector)).join('\n'));

/** A browser profile of its own, in which several tabs share one storage. */
export async function profile(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  onTestFinished(() => context.close());
  return context;
}

/** The test fails if the page throws, or asks anything of another origin. */
export async function openTab(context, url = hosts.plain.url) {
  const page = await context.newPage();
  // Served from the sources, the page loads hundreds of modules.
  page.setDefaultTimeout(100_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(url);
  await settled(page);
  return page;
}

/** A new visitor. */
export const visit = async (url, options) => openTab(await profile(options), url);

export async function type(page, source) {
  await page.focus('#editor .cm-content');
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(source);
  await settled(page);
}

export async function run(page) {
  await page.keyboard.press('Control+Enter');
  await settled(page);
}

export async function choose(page, title) {
  await page.selectOption('#examples', { label: title });
  await settled(page);
}
