import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentFile, Home, MODELS, skillFile, TOOLS } from '../support/home.ts';
import { copied, finding, inChromium, open, unfold } from './browser.ts';

const SKILLS = ['alpha', 'beta', 'gamma', 'delta', 'epsilon'];
const PROJECTS = ['api', 'shop', 'site'];

/** Three unused tools, five unused skills, a skill that one project of three uses, and an agent that leaks. */
function busyHome() {
  const skills = [...SKILLS, 'billing'];
  const home = new Home().write({
    '.claude/settings.json': { theme: 'dark', permissions: { deny: ['Bash(rm:*)'] } },
    '.claude/agents/builder.md': agentFile('builder', 'tools: Edit\n'),
    ...Object.fromEntries(skills.map((name) => [`.claude/skills/${name}/SKILL.md`, skillFile()])),
  });
  const loaded = {
    tools: { ...TOOLS, Workflow: 9000, ScheduleWakeup: 5000, ListAgents: 3000 },
    skills: Object.fromEntries(skills.map((name) => [name, 300])),
  };
  const work = (session) =>
    session
      .call('Skill', { skill: 'billing' })
      .delegate({ subagent_type: 'builder' }, MODELS.opus, (run) => run.call('Edit'));
  for (const project of PROJECTS) home.days(15, loaded, project === 'api' ? work : undefined, { project });
  home.ok('--out', 'report.html');
  return home;
}

/** As a careful reader would: lists are added to, and all other keys are kept. */
function merged(file, snippet) {
  if (Array.isArray(snippet)) return [...(file ?? []), ...snippet];
  if (typeof snippet !== 'object') return snippet;
  const own = Object.entries(snippet).map(([key, value]) => [key, merged(file?.[key], value)]);
  return { ...file, ...Object.fromEntries(own) };
}

const commandOf = (page) => page.textContent('#apply-command');
const tickedIds = (page) =>
  page.locator('[data-ticks]:checked').evaluateAll((boxes) => boxes.map(({ dataset }) => dataset.ticks).sort());

function run(home, command) {
  return home.ok(...command.split(' ').slice(1), '--yes');
}

inChromium('ticks', () => {
  const shared = busyHome();

  test('the command is a bare apply, or names the fewer of what is left out and what is taken', async () => {
    const page = await open(shared);
    await unfold(page);
    expect(await commandOf(page)).toBe('cc-tool-audit apply');
    await page.getByLabel('Include: Switch off Workflow').uncheck();
    expect(await commandOf(page)).toBe('cc-tool-audit apply --except deny-tool:Workflow');
    await page.getByLabel('Include: Pin builder').check();
    expect(await commandOf(page)).toBe(
      'cc-tool-audit apply deny-tool:ScheduleWakeup deny-tool:ListAgents trim-skill pin-model:builder',
    );
    await page.getByLabel('Include: Pin builder').uncheck();
    await page.getByLabel('Include: Switch off Workflow').check();
    await page.getByLabel(/Include: List 6/).uncheck();
    expect(await commandOf(page)).toBe('cc-tool-audit apply --except trim-skill');
    await page.getByLabel('trim-skill:gamma').check();
    for (const tool of ['Workflow', 'ListAgents', 'ScheduleWakeup'])
      await page.getByLabel(`Include: Switch off ${tool}`).uncheck();
    expect(await commandOf(page)).toBe('cc-tool-audit apply trim-skill:gamma');
    await page.getByLabel('trim-skill:gamma').uncheck();
    expect(await page.locator('#apply-command, #snippets pre').count()).toBe(0);
  });

  test('nothing that can be copied has an unticked action', async () => {
    const page = await open(shared);
    await unfold(page);
    const copyable = async () => (await page.locator('pre:not(#apply-command)').allTextContents()).join('\n');
    expect(await copyable()).toMatch(/ScheduleWakeup.*gamma|gamma.*ScheduleWakeup/s);
    expect(await copyable()).not.toContain('sonnet');
    await page.getByLabel('Include: Switch off ScheduleWakeup').uncheck();
    await page.getByLabel('trim-skill:gamma').uncheck();
    expect((await copyable()).replace(/--except.*/g, '')).not.toMatch(/ScheduleWakeup|gamma/);
    expect(JSON.parse(await copied(page, page.locator('#deny-list figure')))).toEqual({
      permissions: { deny: ['Workflow', 'ListAgents'] },
    });
    const skills = finding(page, 'skills by name only');
    const own = await copied(page, skills.locator('figure').last());
    expect(
      shared
        .ok(...own.split(' ').slice(1), '--dry-run')
        .match(/(?<=")[a-z]+(?=": ?"name-only)/g)
        .sort(),
    ).toEqual(['alpha', 'beta', 'billing', 'billing', 'delta', 'epsilon']);
    expect(await skills.getByLabel(/^Include/).evaluate(({ indeterminate }) => indeterminate)).toBe(true);
  });

  test('the copied JSON, merged by hand, gives the files that the copied command writes', async () => {
    const home = busyHome();
    const page = await open(home);
    await unfold(page);
    await page.getByLabel('Include: Switch off ScheduleWakeup').uncheck();
    await page.getByLabel('trim-skill:gamma').uncheck();
    const contentOf = (file) => (existsSync(file) ? JSON.parse(home.read(path.relative(home.dir, file))) : {});
    const byHand = new Map();
    for (const snippet of await page.locator('#snippets .snippet').all()) {
      const [json, fileList] = await snippet.locator('figure').all();
      const files = fileList ? await copied(page, fileList) : await json.locator('figcaption span').textContent();
      const settings = JSON.parse(await copied(page, json));
      for (const file of files.split('\n')) byHand.set(file, merged(contentOf(file), settings));
    }
    const before = home.snapshot();
    run(home, await copied(page, page.locator('figure:has(#apply-command)')));
    const written = Object.entries(home.snapshot())
      .filter(([name, content]) => name.endsWith('.json') && content !== before[name])
      .map(([name]) => [home.path(name), contentOf(home.path(name))]);
    expect(written).toHaveLength(3);
    expect(byHand).toEqual(new Map(written));
  });

  test('an action on an agent’s file gives the lines that apply puts into its frontmatter', async () => {
    const home = busyHome();
    const page = await open(home);
    await unfold(page);
    await page.getByLabel('Include: Pin builder').check();
    const figures = finding(page, 'Pin builder').locator('figure');
    const lines = await copied(page, figures.first());
    run(home, await copied(page, figures.last()));
    expect(lines.trim()).toBe('model: sonnet');
    expect(home.read('.claude/agents/builder.md').split('---')[1]).toContain(`\n${lines.trim()}\n`);
  });

  test('a fold counts the ticks that it hides', async () => {
    const page = await open(shared);
    const skills = finding(page, 'skills by name only');
    await unfold(page);
    expect(await skills.locator('summary').textContent()).toContain('6 of 6 changes ticked');
    await page.getByLabel('trim-skill:gamma').uncheck();
    expect(await skills.locator('summary').textContent()).toContain('5 of 6 changes ticked');
    expect(await page.textContent('#selection h2')).toBe('Apply 8 of 10 changes');
  });

  test('after Back, ticks return by id, also in a report that has changed since', async () => {
    const home = busyHome();
    const page = await open(home);
    await unfold(page);
    await page.getByLabel('Include: Switch off ScheduleWakeup').uncheck();
    const before = await tickedIds(page);
    await page.goto('about:blank');
    home.ok('keep', 'deny-tool:Workflow');
    home.ok('--out', 'report.html');
    await page.goBack();
    await page.reload();
    expect(await tickedIds(page)).toEqual(before.filter((id) => id !== 'deny-tool:Workflow'));
    expect(await commandOf(page)).toBe('cc-tool-audit apply --except deny-tool:ScheduleWakeup');
  });

  test('the startup bar follows the ticks, which work from the keyboard', async () => {
    const { startup, actions } = shared.audit();
    const page = await open(shared);
    const left = async () => Number((await page.textContent('#startup-bars [data-bar="ticked"] b')).replace(/\D/g, ''));
    const [{ tokens, savedTokens }] = startup;
    expect(await left()).toBe(tokens - savedTokens);
    await page.getByLabel('Include: Switch off Workflow').press('Space');
    const workflow = actions.find(({ target }) => target === 'Workflow');
    expect(Math.abs((await left()) - (tokens - savedTokens + workflow.savedTokens))).toBeLessThanOrEqual(1);
  });

  test('the spend bar follows the ticks from nothing to the whole plan', async () => {
    const { spend, plan } = shared.audit();
    const page = await open(shared);
    await unfold(page);
    const totals = () => page.locator('#spend-bars .bar > b').allTextContents();
    const [now, after] = [spend.usd, spend.usd - plan.savedUsd].map((usd) => `$${usd.toFixed(2)}`);
    for (const box of await page.getByLabel(/^Include/).all()) await box.check();
    expect(await totals()).toEqual([now, after, after]);
    for (const box of await page.getByLabel(/^Include/).all()) await box.uncheck();
    expect(await totals()).toEqual([now, after, now]);
    expect(after).not.toBe(now);
  });

  test('beside the command stands what the ticks save, against the whole plan', async () => {
    const { spend, plan, actions } = shared.audit();
    const page = await open(shared);
    await unfold(page);
    const share = (usd) => `${Math.round((usd / spend.usd) * 100)}%`;
    for (const box of await page.getByLabel(/^Include/).all()) await box.uncheck();
    await page.getByLabel('Include: Pin builder').check();
    const { savedUsd } = actions.find(({ kind }) => kind === 'pin-model');
    expect(await page.textContent('#ticked-saving')).toBe(
      `What is ticked would have saved about $${savedUsd.toFixed(2)}, ${share(savedUsd)} of the spend; the whole plan, ${share(plan.savedUsd)}.`,
    );
  });

  test.each(['--demo', '--redact'])('no command of a report made with %s can touch the real setup', async (option) => {
    const home = busyHome();
    home.ok(option, '--out', 'report.html');
    const page = await open(home);
    await unfold(page);
    for (const box of await page.getByLabel(/^Include/).all()) await box.check();
    const commands = (await page.textContent('main')).match(/cc-tool-audit(?: [\w-]+){1,2}/g);
    expect(commands.length).toBeGreaterThan(8);
    expect(commands.filter((command) => !command.startsWith(`cc-tool-audit ${option} `))).toEqual([]);
    const before = home.snapshot();
    for (const name of ['apply', 'undo', 'verify', 'ingest'])
      expect(home.run(option, name).stderr).toContain(`${option} does not go with ${name}`);
    expect(home.run(option, 'apply', '--yes').status).toBe(2);
    expect(home.snapshot()).toEqual(before);
  });
});
