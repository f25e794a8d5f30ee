import axe from 'axe-core';
import { beforeAll, expect, test } from 'vitest';
import { agentFile, Home, MODELS, skillFile, TOOLS } from '../support/home.ts';
import { column, copied, drawn, finding, inChromium, open, paintedShares, unfold } from './browser.ts';

const PHONE = { colorScheme: 'dark', viewport: { width: 375, height: 800 } };

inChromium('the page', () => {
  const demo = new Home();
  let result;
  beforeAll(() => {
    result = demo.audit('--demo', '--out', 'report.html');
  });

  test('it opens as the verdict, seven findings and six chapters, each with an answer and a picture', async () => {
    const page = await open(demo);
    expect((await page.locator('.verdict').allTextContents()).join(' ')).toBe(result.verdict);
    expect(await page.locator('.finding:visible').count()).toBe(7);
    const last = await page.locator('.finding:visible').nth(4).boundingBox();
    expect(last.y + last.height).toBeLessThan(800);
    expect(await page.locator('.chapter h2').allTextContents()).toEqual([
      'Loaded and unused',
      'Startup',
      'Subagents',
      'Spend',
      'Friction',
      'Coverage',
    ]);
    for (const chapter of await page.locator('.chapter').all()) {
      expect(await chapter.locator('p.answer:visible').allTextContents()).toEqual([expect.stringMatching(/.{20}\.$/)]);
      expect(await chapter.locator(':is(canvas, .stacks):visible').count()).toBe(1);
    }
    expect(await page.locator('table:visible').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(6000);
    expect(await page.getAttribute('meta[http-equiv]', 'content')).toMatch(/^default-src 'none'; script-src 'sha256-/);
  });

  test('every answer is on the page, and every chart is drawn once its fold is open', async () => {
    const page = await open(demo);
    await unfold(page);
    const text = await page.textContent('main');
    const missing = Object.entries(result.answers).filter(([, answer]) => !text.includes(answer));
    // Nothing has been applied.
    expect(missing.map(([section]) => section)).toEqual(['follow-up']);
    const shares = await paintedShares(page);
    expect(shares.length).toBeGreaterThanOrEqual(8);
    expect(Math.min(...shares)).toBeGreaterThan(0.03);
  });

  test('every link stays in the file, and a finding’s opens the folds on the way to its evidence', async () => {
    const page = await open(demo);
    const targets = await page.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href')));
    for (const target of new Set(targets)) expect([target, await page.locator(target).count()]).toEqual([target, 1]);
    const hook = finding(page, 'hook fails');
    await hook.locator('summary').click();
    for (const _ of ['first', 'again, after it was closed']) {
      await hook.getByText('See the evidence').click();
      await drawn(page);
      const { y } = await page.locator('[data-table="hooks"]').boundingBox();
      expect(y).toBeGreaterThan(0);
      expect(y).toBeLessThan(800);
      await page.click('#hooks > summary');
    }
  });

  test('tables fold, filter and sort', async () => {
    const page = await open(demo);
    await page.click('#tools > summary');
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

  test('"Show fewer" stays under the pointer', async () => {
    const page = await open(demo);
    await page.click('#tools > summary');
    const button = page.locator('[data-table="tools"] .fold');
    await button.click();
    await button.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    const before = await button.boundingBox();
    await button.click();
    await drawn(page);
    expect(await column(page, 'tools', 1)).toHaveLength(10);
    expect(Math.abs((await button.boundingBox()).y - before.y)).toBeLessThan(2);
  });

  test('a session can be found, and opens to its tools and subagents', async () => {
    const page = await open(demo);
    await page.click('#sessions > summary');
    const sessions = page.locator('[data-table="sessions"]');
    await sessions.getByRole('searchbox').fill('payments linter');
    const session = sessions.locator('details:visible').first();
    await session.locator('summary').click();
    expect(await session.innerText()).toMatch(/payments.*Agent \d.*linter on Haiku 5.5 \(frontmatter\)/s);
  });

  test('an example’s file and line can be copied whole', async () => {
    const page = await open(demo);
    await page.click('#failures > summary');
    const [{ file, line }] = result.failures;
    expect(await copied(page, page.locator('[data-table="failures"] tbody tr').first())).toBe(`${file}:${line}`);
  });

  test('it reads without JavaScript', async () => {
    const page = await open(demo, { javaScriptEnabled: false });
    await page.click('#tools > summary');
    expect(await column(page, 'tools', 1)).toHaveLength(result.tools.length);
    expect(await page.locator(':is(input, select, canvas, button):visible').count()).toBe(0);
    expect(await page.textContent('#apply-command')).toBe('cc-tool-audit --demo apply');
  });

  test('it prints every fold and every row, and closes the folds again', async () => {
    const page = await open(demo);
    await page.evaluate(() =>
      addEventListener('beforeprint', () => {
        const blank = [...document.querySelectorAll('canvas:not([width], .sessions canvas)')];
        const closed = document.querySelectorAll('details:not([open], .sessions details)');
        Object.assign(window, { missingInPrint: blank.length + closed.length });
      }),
    );
    expect((await page.pdf()).length).toBeGreaterThan(50_000);
    expect(await page.evaluate(() => [window.missingInPrint, document.querySelectorAll('[open]').length])).toEqual([
      0, 0,
    ]);
    await unfold(page);
    // The width of A4 within its margins.
    await page.setViewportSize({ width: 718, height: 800 });
    await page.emulateMedia({ media: 'print' });
    expect(await column(page, 'tools', 1)).toHaveLength(result.tools.length);
    expect(await page.locator('tbody tr:not(:visible), .sessions > :not(:visible)').count()).toBe(0);
    const cutOff = await page
      .locator('.scroll')
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel));
    expect(cutOff).toEqual([]);
  });

  test('on a phone a row’s name stays while its table scrolls, and leaves room for the rest', async () => {
    const page = await open(demo, PHONE);
    await unfold(page);
    const names = await page.locator('.scroll:visible').evaluateAll((boxes) =>
      boxes
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => {
          box.scrollLeft = box.scrollWidth;
          const { left, width } = box.querySelector('td').getBoundingClientRect();
          return { table: box.ariaLabel, moved: Math.abs(left - box.getBoundingClientRect().left), width };
        }),
    );
    expect(names.length).toBeGreaterThan(10);
    expect(names.filter(({ moved, width }) => moved > 1 || width > 170)).toEqual([]);
  });

  test.each([
    ['a desk', {}],
    ['a phone in dark mode', PHONE],
  ])('on %s it fits, and axe finds nothing', async (_, options) => {
    const page = await open(demo, options);
    await unfold(page);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
  });

  test('the compaction finding has four modelled windows, whole on a phone, and what an update gives', async () => {
    const work = (session) => {
      session.call('Read', {}, { result: 'x'.repeat(1_500_000) });
      for (let request = 0; request < 100; request += 1) session.call('Bash');
    };
    const home = new Home().days(1, { tools: TOOLS }, work, { version: '2.1.330' });
    const { windows, savedUsdByUpdate } = home.audit('--out', 'report.html').actions[0];
    const page = await open(home, PHONE);
    const compaction = finding(page, 'Compact at a window');
    await compaction.locator('summary').click();
    const dollars = (usd) => `$${usd.toFixed(2)}`;
    expect(await compaction.innerText()).toContain(`by itself have saved ${dollars(savedUsdByUpdate)}`);
    expect(await compaction.locator('h3').textContent()).toMatch(/modelled$/);
    expect(await column(page, 'compactWindows', 1)).toEqual(['400,000', '300,000', '250,000', '200,000']);
    expect(await column(page, 'compactWindows', 2)).toEqual(windows.map(({ savedUsd }) => dollars(savedUsd)));
    expect(await column(page, 'compactWindows', 3)).toEqual(['1', '1', '1', '1']);
    expect(await compaction.locator('.scroll').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  });

  test('hostile names stay text, also where the browser draws them', async () => {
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
    home.ok('--out', 'report.html');
    const page = await open(home);
    await unfold(page);
    for (const index of [0, 1]) {
      await page.selectOption('#project', { index });
      expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 2]);
    }
    for (const box of await page.getByLabel(/^Include/).all()) await box.check();
    expect(await column(page, 'tools', 1)).toContain(`</script>${name}\n\\u001b[31m`);
    expect(JSON.parse(await page.locator('#snippets pre').first().textContent()).skillOverrides).toEqual({
      [name]: 'name-only',
    });
    expect(await page.textContent('#apply-command')).toMatch(/^[\w @:./-]+pin-model[\w @:./-]+$/);
  });

  test('with one bare session, every section says why it is empty', async () => {
    const home = new Home().days(1, {}, undefined, { version: '1.0.50' });
    const { answers } = home.audit('--out', 'report.html');
    const page = await open(home);
    await unfold(page);
    expect(Object.values(answers).filter((answer) => !/^[\w$].{20,}\.$/.test(answer))).toEqual([]);
    expect(await page.innerText('main')).not.toMatch(/undefined|null|NaN|Infinity|1970/);
  });
});
