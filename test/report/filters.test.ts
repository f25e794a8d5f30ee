import { beforeAll, expect, test } from 'vitest';
import { agentFile, Home, MODELS, skillFile, TOOLS } from '../support/home.ts';
import { inChromium, open, unfold } from './browser.ts';

/** A project in which every name bears its mark, so that whatever comes from it shows in the page. */
function addProject(home, mark, from) {
  const root = `code/${mark}/.claude`;
  home.write({
    [`${root}/settings.json`]: { hooks: { Stop: [{ hooks: [{ type: 'command', command: `./${mark}-check.sh` }] }] } },
    [`${root}/skills/${mark}-skill/SKILL.md`]: skillFile(),
    [`${root}/agents/a.md`]: agentFile(`${mark}-agent`),
  });
  const work = (session) => {
    session.call('Skill', { skill: `${mark}-skill` }).call('Bash', { command: 'sleep 30' });
    for (const _ of [1, 2, 3]) session.call('Read', {}, { isError: true });
    session.hook('Stop', `./${mark}-check.sh`, 5, { type: 'hook_non_blocking_error', exitCode: 1 });
    return session.delegate({ subagent_type: `${mark}-agent` }, MODELS.opus, (run) => run.call('Edit'));
  };
  home.days(4, { tools: TOOLS, skills: { [`${mark}-skill`]: 200 } }, work, { project: mark, from });
}

inChromium('filters', () => {
  const home = new Home();
  beforeAll(() => {
    addProject(home, 'autumn', 0);
    addProject(home, 'winter', 40);
  });

  test.each([
    ['--since 2026-12-01', 'winter', 'autumn'],
    ['--until 2026-11-30', 'autumn', 'winter'],
    ['--project autumn', 'autumn', 'winter'],
  ])('with %s every section and example follows, or says that it does not', async (filter, inside, outside) => {
    home.ok(...filter.split(' '), '--out', 'report.html');
    const page = await open(home);
    await unfold(page);
    const blocks = await page
      .locator('.section, .finding, .verdict, .chapter > :not(.section)')
      .evaluateAll((all) => all.map((block) => ({ id: block.id || block.className, html: block.outerHTML })));
    const naming = (mark) =>
      blocks.filter(({ html }) => html.includes(mark) && !html.includes('looks past the filter')).map(({ id }) => id);
    expect(naming(inside)).toEqual(
      expect.arrayContaining(['verdict', 'finding', 'hooks', 'failures', 'habits', 'subagents']),
    );
    expect(naming(outside)).toEqual([]);
    expect(await page.textContent('header')).toMatch(
      new RegExp(`follow ${filter.replace(' autumn', ' \\S+/autumn')}\\. .* rest on all stored history`),
    );
  });
});
