import { beforeAll, expect, test } from 'vitest';
import { Home, TOOLS } from '../support/home.ts';
import { column, inChromium, open, unfold } from './browser.ts';

const PROJECTS = 30;

inChromium('the project picker', () => {
  const home = new Home();
  let result;
  beforeAll(() => {
    // The higher its number, the more a project costs, and the longer ago it was last used.
    for (let index = 0; index < PROJECTS; index += 1) {
      const loaded = { tools: { ...TOOLS, [`mcp__own${index}__ask`]: 5000 * (index + 1) } };
      home.days(1, loaded, undefined, { project: `project-${index}`, from: PROJECTS - index });
    }
    result = home.audit('--out', 'report.html');
  });

  test('it has every project, dearest first', async () => {
    const page = await open(home);
    const names = (await page.locator('#project option').allTextContents()).map((text) => text.split(' · ')[0]);
    expect(names).toEqual(Array.from({ length: PROJECTS }, (_, index) => `project-${PROJECTS - 1 - index}`));
  });

  test('all that is beside it follows it, and no other project’s figure stays', async () => {
    const page = await open(home);
    await unfold(page);
    for (const index of [27, 3]) {
      await page.selectOption('#project', { index: PROJECTS - 1 - index });
      const { tokens } = result.startup.find(({ project }) => project.endsWith(`project-${index}`));
      const view = await page.innerText('#project-view');
      expect(new Set(view.match(/project-\d+|own\d+/g))).toEqual(new Set([`project-${index}`, `own${index}`]));
      expect(await page.textContent('#startup-bars [data-bar="now"] b')).toBe(
        `${tokens.toLocaleString('en-US')} tokens`,
      );
      expect((await column(page, 'startupParts', 1))[0]).toBe(`mcp__own${index}__ask`);
    }
  });

  test('a project is found by any part of its path', async () => {
    const page = await open(home);
    await page.getByLabel('Find a project').fill('code/ CT-17');
    expect(await page.locator('#project option').count()).toBe(1);
    expect(await page.textContent('#project-view .answer')).toContain('project-17');
    await page.getByLabel('Find a project').fill('nowhere');
    expect(await page.textContent('.picker [role="status"]')).toBe('0 matches');
    await page.getByLabel('Find a project').fill('');
    expect(await page.locator('#project option').count()).toBe(PROJECTS);
    expect(await page.textContent('#project option:checked')).toContain('project-17');
  });
});
