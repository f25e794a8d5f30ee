import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { chromiumPath, launchChromium } from '../support/chromium.js';

if (!chromiumPath && process.env.CI) throw new Error('CI must have Chromium on PATH.');
if (!chromiumPath) process.stderr.write('Skipping the browser tests: there is no Chromium on PATH.\n');

let browser;

/** A suite that needs Chromium, and is skipped without it. */
export function inChromium(name, tests) {
  describe.skipIf(!chromiumPath)(name, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    tests();
  });
}

/** Opens a home's report from disk. Any console message, page error, dialog or request fails the test. */
export async function open(home, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  const url = pathToFileURL(home.path('report.html')).href;
  const noise = [];
  for (const event of ['console', 'pageerror', 'dialog'])
    page.on(event, (what) => noise.push(what.text?.() ?? String(what)));
  page.on('request', (request) => request.url() !== url && noise.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(noise).toEqual([]);
  });
  await page.goto(url);
  if (options.javaScriptEnabled !== false) await drawn(page);
  return page;
}

/** What a fold holds is drawn in the frame after it opens. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done)), 20)));

export async function unfold(page, selector = 'details') {
  await page.locator(selector).evaluateAll((folds) => folds.map((fold) => fold.setAttribute('open', '')));
  await drawn(page);
}

/** Presses the Copy button in a part of the page, and gives what the clipboard then holds. */
export async function copied(page, part) {
  await part.locator('[data-copy]').click();
  await part.getByText('Copied').waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

export const finding = (page, title) =>
  page.locator('.finding').filter({ has: page.locator('summary strong', { hasText: title }) });

export const column = (page, table, index) =>
  page.locator(`[data-table="${table}"] tbody tr:visible td:nth-child(${index})`).allTextContents();

export const paintedShares = (page) =>
  page.locator('canvas:visible').evaluateAll((canvases) =>
    canvases.map((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, index) => index % 4 === 3 && value > 0).length / (data.length / 4);
    }),
  );
