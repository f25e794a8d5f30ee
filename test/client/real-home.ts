import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { measure } from '../../src/probe/measure.ts';
import { startStub } from '../../src/probe/stub.ts';
import { DONE } from '../../src/probe/trial.ts';
import { agentFile, DAY, Home, pluginFiles, skillFile } from '../support/home.ts';

const SERVER = `
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const answers = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'test', version: '1' }, instructions: 'Instructions of ' + process.argv[2] + '.' },
    'tools/list': { tools: ['get', 'put'].map((name) => ({ name, description: 'Handles a record. '.repeat(20), inputSchema: { type: 'object' } })) },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: answers[method] ?? { content: [] } }));
});`;

export const spawnOf = (task, subagent_type, more) => [
  'Agent',
  { description: 'Part', prompt: `TASK-${task}`, subagent_type, ...more },
];

/** A home whose history the real client writes, with a script in the model's place. */
export class RealHome extends Home {
  work = [['Bash', { command: 'true' }]];
  /** How often a session makes its calls, and the size that the stub claims for its context at each step. */
  rounds = 1;
  contextTokens = undefined;

  constructor() {
    super();
    const server = (name, more) => ({ command: process.execPath, args: [this.path('server.cjs'), name], ...more });
    const description = (name) => skillFile(`Use for ${name}.${' It checks each step.'.repeat(15)}`);
    const plugins = {
      local: { 'skills/bill/SKILL.md': description('bills'), '.mcp.json': { mcpServers: { books: server('books') } } },
      spare: { 'agents/extra.md': agentFile('extra') },
    };
    const files = pluginFiles(this, plugins);
    const entries = Object.keys(plugins).map((name) => ({ name, source: `./${name}/1.0.0` }));
    const market = this.path('market');
    this.write({
      ...files,
      '.claude/settings.json': {
        ...files['.claude/settings.json'],
        permissions: { allow: ['Bash', 'Edit', 'Skill', 'Write'] },
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo >> ~/hook-ran' }] }] },
      },
      'market/.claude-plugin/marketplace.json': {
        name: 'market',
        owner: { name: 'test' },
        plugins: entries,
      },
      '.claude/plugins/known_marketplaces.json': {
        market: {
          source: { source: 'directory', path: market },
          installLocation: market,
          lastUpdated: '2026-01-01T00:00:00Z',
        },
      },
      'server.cjs': SERVER,
      '.claude.json': {
        hasCompletedOnboarding: true,
        mcpServers: { 'idle.one': server('idle', { alwaysLoad: true }) },
      },
      '.claude/skills/used/SKILL.md': description('tests'),
      '.claude/skills/unused/SKILL.md': description('slides'),
      '.claude/agents/loose.md': agentFile('loose'),
      '.claude/agents/cheap.md': agentFile('cheap', 'model: haiku\n'),
      '.claude/agents/idle.md': agentFile('idle'),
    });
    cpSync(this.path('.claude/plugins/cache/market'), market, { recursive: true });
  }

  /** One headless session that makes `calls` in its first reply. Each subagent does `work`, a call a request. */
  async talk(project, calls = [], ...args) {
    const requests = [];
    const use = ([name, input]) => ({
      type: 'tool_use',
      id: `toolu_${crypto.randomUUID().replaceAll('-', '')}`,
      name,
      input,
    });
    const stub = await startStub((request) => {
      if (!request.tools?.length) return DONE;
      if (JSON.stringify(request.messages.at(-1)).includes('<summary>'))
        return [{ type: 'text', text: '<summary>Little.</summary>' }];
      const task = /TASK-(\w+)/.exec(JSON.stringify(request.messages[0]))?.[1];
      const step = requests.filter((earlier) => earlier.task === task).length;
      requests.push({ task, ...request });
      const wanted = task ? this.work.slice(step, step + 1) : step < this.rounds ? calls : [];
      const blocks = wanted?.length ? wanted.map(use) : DONE;
      return this.contextTokens ? { blocks, inputTokens: this.contextTokens(step) } : blocks;
    });
    const cwd = this.path(`code/${project}`);
    mkdirSync(cwd, { recursive: true });
    const env = {
      ...this.env,
      ANTHROPIC_API_KEY: 'placeholder',
      ANTHROPIC_BASE_URL: stub.url,
      ENABLE_TOOL_SEARCH: 'true',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    };
    await once(spawn(process.env.REAL_CLIENT, ['-p', 'hi', ...args], { cwd, env, stdio: 'ignore' }), 'exit');
    stub.close();
    return {
      ...measure(requests[0]),
      text: JSON.stringify(requests[0]),
      subagents: Object.fromEntries([...Map.groupBy(requests, ({ task }) => task)].filter(([task]) => task)),
    };
  }

  peek(project, calls = [], ...args) {
    return this.talk(project, calls, '--no-session-persistence', ...args);
  }

  /** Replaces the transcripts so far with a copy for each of the last `days` days, under ids of its own. */
  stretch(days) {
    const root = '.claude/projects';
    const files = readdirSync(this.path(root), { recursive: true })
      .filter((name) => /\.jsonl?$/.test(name))
      .map((name) => [name, this.read(`${root}/${name}`)]);
    rmSync(this.path(root), { recursive: true });
    for (let day = 1; day <= days; day += 1) {
      const renamed = (text) =>
        text.replace(
          /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:toolu|msg|req)_\w+|\ba[0-9a-f]{16}\b/g,
          `$&x${day}`,
        );
      const earlier = (text) =>
        text.replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) - day * DAY).toISOString());
      this.write(Object.fromEntries(files.map(([name, text]) => [`${root}/${renamed(name)}`, earlier(renamed(text))])));
    }
  }

  /** The command with the real client as `claude` on its PATH. */
  withClient(...args) {
    this.env.PATH = [path.dirname(process.env.REAL_CLIENT), process.env.PATH].join(path.delimiter);
    return this.start(...args).ended;
  }

  /** All that the user wrote, and the transcripts. The client's own state and logs change on any start. */
  ownFiles() {
    return Object.entries(this.snapshot()).filter(
      ([name]) => /settings|^code|\/agents\/|^\.claude\/projects\/|hook-ran/.test(name) && !name.startsWith('.cache'),
    );
  }

  async verify(...ids) {
    const { status, stdout, stderr } = await this.withClient('verify', ...ids, '--json', '--project', 'api');
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }
}
