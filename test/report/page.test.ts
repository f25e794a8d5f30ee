import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launchChromium } from '../support/chromium.js';
import { agentFile, Home, MODELS, skillFile, TOOLS } from '../support/home.ts';

if (!chromiumPath && process.env.CI) throw new Error('CI must have Chromium on PATH.');
if (!chromiumPath) process.stderr.write('Skipping the browser tests: there is no Chromium on PATH.\n');

describe.skipIf(!chromiumPath)('the report in Chromium', () => {
  const demo = new Home();
  let browser;
  let result;
  beforeAll(async () => {
    result = demo.audit('--demo', '--out', 'report.html');
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  /** Opens a report from disk. Any console message, page error, dialog or request fails the test. */
  async function open(home = demo, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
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
    return page;
  }

  const paintedShares = (page) =>
    page.locator('canvas:visible').evaluateAll((canvases) =>
      canvases.map((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((value, index) => index % 4 === 3 && value > 0).length / (data.length / 4);
      }),
    );
  const column = (page, table, index) =>
    page.locator(`[data-table="${table}"] tbody tr:visible td:nth-child(${index})`).allTextContents();

  test('the first screen has the verdict, both bars and five findings, and the charts are drawn', async () => {
    const page = await open();
    expect(await page.textContent('.verdict')).toBe(result.verdict);
    expect(await page.locator('.finding:visible').count()).toBe(5);
    const last = await page.locator('.finding:visible').last().boundingBox();
    expect(last.y + last.height).toBeLessThan(800);
    const shares = await paintedShares(page);
    expect(shares.length).toBeGreaterThanOrEqual(7);
    expect(Math.min(...shares)).toBeGreaterThan(0.05);
    expect(await page.getAttribute('meta[http-equiv]', 'content')).toMatch(/^default-src 'none'; script-src 'sha256-/);
  });

  test('ticking updates the after bar, the JSON and the command', async () => {
    const page = await open();
    const after = async () => Number((await page.textContent('#bar-after output')).replace(/\D/g, ''));
    const [{ tokens, savedTokens }] = result.startup;
    expect(await after()).toBe(tokens - savedTokens);
    await page.getByLabel('Include: Switch off Workflow').uncheck();
    await page.getByLabel('Include: Pin builder').check();
    expect(await after()).toBe(tokens - savedTokens + result.actions[0].savedTokens);
    expect(await page.textContent('#apply-command')).toMatch(
      /^cc-tool-audit apply deny-tool:ScheduleWakeup .*pin-model:builder$/,
    );
    const snippets = await page.locator('#snippets pre').allTextContents();
    expect(Object.keys(JSON.parse(snippets[0])).sort()).toEqual(['deniedMcpServers', 'permissions', 'skillOverrides']);
    expect(snippets.at(-1)).toBe('model: sonnet');
  });

  test('one action of a finding can be left out', async () => {
    const page = await open();
    await page.click('#more-findings > summary');
    await page.getByText(/unused skills by name only/).click();
    await page.getByLabel('trim-skill:dataviz').uncheck();
    expect(await page.textContent('#apply-command')).not.toContain('dataviz');
    expect(await page.getByLabel(/^Include: List/).evaluate(({ indeterminate }) => indeterminate)).toBe(true);
  });

  test('the project picker switches the verdict, the bars and the startup view', async () => {
    const page = await open();
    await page.selectOption('#startup-project', 'payments');
    const { tokens } = result.startup.find(({ project }) => project.endsWith('payments'));
    expect(await page.textContent('.verdict')).toContain('payments');
    expect(await page.textContent('#bar-now output')).toBe(`${tokens.toLocaleString('en-US')} tokens`);
    expect(await page.locator('[data-project]:visible').allTextContents()).toEqual([
      expect.stringContaining('payments/CLAUDE.md'),
    ]);
    expect(Math.min(...(await paintedShares(page)))).toBeGreaterThan(0.05);
  });

  test('tables fold, filter and sort', async () => {
    const page = await open();
    const tools = page.locator('[data-table="tools"]');
    expect(await column(page, 'tools', 1)).toHaveLength(10);
    await tools.getByRole('button', { name: /Show all/ }).click();
    expect(await column(page, 'tools', 1)).toHaveLength(result.tools.length);
    await tools.getByRole('searchbox').fill('cron deferred');
    expect(await column(page, 'tools', 1)).toEqual(['CronCreate', 'CronDelete', 'CronList']);
    await tools.getByRole('searchbox').fill('');
    await tools.getByRole('button', { name: 'Schema chars' }).click();
    expect((await column(page, 'tools', 1)).slice(0, 2)).toEqual(['Workflow', 'Agent']);
    await tools.getByRole('button', { name: 'Tool', exact: true }).click();
    expect((await column(page, 'tools', 1))[0]).toBe('Agent');
  });

  test('a session can be found, and opens to its tools and subagents', async () => {
    const page = await open();
    await page.getByLabel('Filter: Sessions').fill('payments linter');
    const session = page.locator('.sessions > details:visible').first();
    await session.locator('summary').click();
    expect(await session.innerText()).toMatch(/payments.*Agent \d.*linter on Haiku 5.5 \(frontmatter\)/s);
  });

  test('it works from the keyboard, copies, and links to every section', async () => {
    const page = await open(demo, { permissions: ['clipboard-read', 'clipboard-write'] });
    for (const key of ['Tab', 'Tab', 'Space', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await page.textContent('#apply-command')).not.toContain('deny-tool:Workflow');
    await page.locator('.finding [data-copy]').first().press('Enter');
    await page.getByText('Copied').waitFor();
    expect(JSON.parse(await page.evaluate(() => navigator.clipboard.readText()))).toEqual({ disableWorkflows: true });
    expect(
      await page.locator('a').evaluateAll((links) => links.filter(({ hash }) => !document.querySelector(hash)).length),
    ).toBe(0);
  });

  test('it reads without JavaScript', async () => {
    const page = await open(demo, { javaScriptEnabled: false });
    expect(await column(page, 'tools', 1)).toHaveLength(result.tools.length);
    expect(await page.locator(':is(input, select, canvas, button):visible').count()).toBe(0);
    expect(await page.textContent('#apply-command')).toContain('deny-tool:Workflow');
  });

  test('it prints with its findings open, and closes them again', async () => {
    const page = await open();
    await page.evaluate(() =>
      addEventListener('beforeprint', () =>
        Object.assign(window, { closedInPrint: document.querySelectorAll('#findings details:not([open])').length }),
      ),
    );
    expect((await page.pdf()).length).toBeGreaterThan(50_000);
    expect(
      await page.evaluate(() => [window.closedInPrint, document.querySelectorAll('#findings [open]').length]),
    ).toEqual([0, 0]);
  });

  test.each([
    ['light', 1280],
    ['dark', 375],
  ])('in %s at %d pixels it fits, and axe finds nothing serious', async (colorScheme, width) => {
    const page = await open(demo, { colorScheme, viewport: { width, height: 800 } });
    await page.locator('details').evaluateAll((all) => all.map((details) => details.setAttribute('open', '')));
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run()');
    expect(
      violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => [id, nodes[0].html]),
    ).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });

  test('hostile names stay text', async () => {
    const name = `<img src=x onerror=alert(1)>"'<!--<script>`;
    const tool = `</script>${name}\n\u001b[31m`;
    const home = new Home().write({
      [`.claude/skills/${name}/SKILL.md`]: skillFile(),
      '.claude/agents/a.md': agentFile(name),
    });
    for (const project of [name, 'other']) {
      home.days(
        20,
        { tools: { ...TOOLS, [`idle${name.slice(0, 10)}</script>`]: 900 }, skills: { [name]: 200 } },
        (session) =>
          session
            .call(tool, {}, { isError: true })
            .hook(`Stop:${name}`, name, 5)
            .delegate({ subagent_type: name }, MODELS.opus, (run) => run.call('Edit')),
        { project },
      );
    }
    const { actions } = home.audit('--out', 'report.html');
    const page = await open(home);
    await page.selectOption('#lead-project', { index: 1 });
    expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 2]);
    expect(await column(page, 'tools', 1)).toContain(`</script>${name}\n\\u001b[31m`);
    expect(JSON.parse(await page.locator('#snippets pre').first().textContent()).skillOverrides).toEqual({
      [name]: 'name-only',
    });
    expect(actions).toHaveLength(3);
    expect(await page.textContent('#apply-command')).toMatch(/^[\w @:./-]+$/);
  });

  test('with one bare session, every section says why it is empty', async () => {
    const home = new Home().days(1, {}, undefined, { version: '1.0.50' });
    home.ok('--out', 'report.html');
    const page = await open(home);
    const answers = await page.locator('section > .answer').allTextContents();
    expect(answers.filter((answer) => /^\w.{20,}\.$/.test(answer))).toHaveLength(17);
    expect(await page.innerText('main')).not.toMatch(/undefined|null|NaN|Infinity|1970/);
  });
});
