import { agentFile, Home, MODELS, TOOLS } from '../support/home.ts';

export const SETTINGS = '.claude/settings.json';
export const LOCAL = 'code/my app ü/.claude/settings.local.json';
export const BEFORE = '\uFEFF{\r\n\t"model": "opus",\r\n\t"permissions": {\r\n\t\t"deny": ["Bash(rm *)"]\r\n\t}\r\n}';

/** A plan with an action for the user's settings, one for a project's, and a pin. */
export function plannedHome() {
  const home = new Home().write({
    [SETTINGS]: BEFORE,
    '.claude/agents/loose.md': agentFile('loose'),
    'code/my app ü/.mcp.json': { mcpServers: { idle: {} } },
  });
  const loaded = { tools: { ...TOOLS, Workflow: 5000 }, servers: { idle: 100 } };
  return home.days(
    20,
    loaded,
    (session) =>
      session.delegate({ subagent_type: 'loose' }, MODELS.opus, (run) =>
        run.startup({ tools: { ...TOOLS, Agent: 5000 } }).call('Edit'),
      ),
    { project: 'my app ü' },
  );
}

/** The ids of the actions that are followed up. */
export const appliedIn = (home) =>
  JSON.parse(home.ok('query', 'followUp'))
    .rows.map(({ id }) => id)
    .sort();
