import path from 'node:path';
import { filler, type Loaded } from './transcript-builder.ts';

/** The demo user's setup. */

export const VERSION = '2.1.358';
export const MODELS = { opus: 'claude-opus-5-6', sonnet: 'claude-sonnet-5-6', haiku: 'claude-haiku-5-5' };
export const PROJECTS = ['storefront', 'payments', 'handbook'] as const;
export const HOOKS = { format: 'prettier --write "$FILE"', guard: '~/bin/check-secrets.sh', stop: 'npm run typecheck' };

const OWN_SKILLS = {
  'write-tests': 310,
  changelog: 280,
  'brand-voice': 620,
  'sql-tuning': 540,
  'meeting-notes': 480,
  'i18n-sweep': 450,
};
const OWN_AGENTS = { builder: 260, linter: 190, illustrator: 340 };

const toolsOf = (server: string, names: string[]): string[] => names.map((name) => `mcp__${server}__${name}`);

/** A style guide was pasted into one project's CLAUDE.md. */
const PASTED = { project: 'payments', daysAgo: 16, chars: 9000 };

export function loadedIn(home: string, project: string, daysAgo: number): Loaded {
  const pasted = project === PASTED.project && daysAgo < PASTED.daysAgo ? PASTED.chars : 0;
  return {
    tools: {
      Agent: 5366,
      AskUserQuestion: 4246,
      Bash: 4009,
      Edit: 964,
      ListAgents: 1963,
      Read: 2034,
      ReportFindings: 2510,
      ScheduleWakeup: 4668,
      Skill: 1803,
      ToolSearch: 1425,
      Workflow: 5745,
      Write: 639,
      ...Object.fromEntries(
        toolsOf('whiteboard', ['create_board', 'add_shape', 'export_image']).map((name) => [name, 1150]),
      ),
    },
    deferred: [
      'CronCreate',
      'CronDelete',
      'CronList',
      'EnterPlanMode',
      'ExitPlanMode',
      'NotebookEdit',
      'WebFetch',
      'WebSearch',
      ...toolsOf('github', ['get_issue', 'list_pulls', 'create_pull']),
      ...toolsOf('plugin_ledger_accounts', ['balance', 'refund']),
    ],
    skills: {
      ...OWN_SKILLS,
      'ledger:month-end': 520,
      'ledger:dispute': 470,
      'code-review': 1075,
      dataviz: 1447,
      'workflow-authoring': 252,
    },
    agents: { 'general-purpose': 309, Explore: 539, Plan: 364, ...OWN_AGENTS },
    servers: { github: 1400, whiteboard: 900, 'plugin:ledger:accounts': 650 },
    instructions: {
      [path.join(home, '.claude', 'CLAUDE.md')]: 1800,
      [path.join(home, 'code', project, 'CLAUDE.md')]: 2500 + project.length * 400 + pasted,
    },
  };
}

/** The files of that setup, by their path under the home folder. */
export function setupFiles(home: string): Record<string, string> {
  const hook = (command: string, matcher?: string) => [{ matcher, hooks: [{ type: 'command', command }] }];
  const definition = (name: string, chars: number, more = ''): string =>
    `---\nname: ${name}\ndescription: ${filler('', chars - name.length - 4)}\n${more}---\n`;
  const plugin = '.claude/plugins/cache/team/ledger';
  const json = {
    '.claude.json': {
      mcpServers: { github: { command: 'github-mcp' }, whiteboard: { command: 'whiteboard-mcp', alwaysLoad: true } },
    },
    '.claude/settings.json': {
      permissions: { deny: ['Bash(git push --force *)'] },
      enabledPlugins: { 'ledger@team': true },
      hooks: {
        PostToolUse: hook(HOOKS.format, 'Edit'),
        PreToolUse: hook(HOOKS.guard, 'Write'),
        Stop: hook(HOOKS.stop),
        Notification: hook('notify-send Claude'),
      },
    },
    '.claude/plugins/installed_plugins.json': {
      plugins: { 'ledger@team': [{ scope: 'user', installPath: path.join(home, plugin) }] },
    },
    [`${plugin}/.mcp.json`]: { mcpServers: { accounts: { command: 'accounts-mcp' } } },
  };
  return Object.fromEntries([
    ...Object.entries(json).map(([file, value]) => [file, JSON.stringify(value, null, 2)]),
    ...PROJECTS.map((project) => [`code/${project}/CLAUDE.md`, '']),
    ...Object.entries(OWN_SKILLS).map(([name, chars]) => [`.claude/skills/${name}/SKILL.md`, definition(name, chars)]),
    ...Object.entries(OWN_AGENTS).map(([name, chars]) => [
      `.claude/agents/${name}.md`,
      definition(name, chars, name === 'linter' ? 'model: haiku\n' : ''),
    ]),
  ]);
}
