import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { writeFiles } from '../../src/demo/demo-home.ts';
import { TranscriptBuilder } from '../../src/demo/transcript-builder.ts';
import { distFile } from '../../src/support/dist-file.ts';

export const CLI = distFile('cli.js');
export const DAY = 86_400_000;
export const START = Date.UTC(2026, 10, 1, 12);
export const MODELS = { opus: 'claude-opus-5-6', sonnet: 'claude-sonnet-5-6', haiku: 'claude-haiku-5-5' };

let sessions = 0;

/** A scratch home folder, and the built command run in it with nothing else in its environment. */
export class Home {
  dir = mkdtempSync(path.join(process.env.SCRATCH, 'home-'));
  db = this.path('.local/share/cc-tool-audit/audit.db');
  env = {
    PATH: process.env.PATH,
    HOME: this.dir,
    XDG_DATA_HOME: this.path('.local/share'),
    CC_TOOL_AUDIT_MANAGED_DIR: this.path('managed'),
    TZ: 'UTC',
  };

  constructor() {
    mkdirSync(this.path('.claude/projects'), { recursive: true });
  }

  path(name) {
    return path.join(this.dir, name);
  }

  /** Anything but text is written as JSON. */
  write(files) {
    const asText = (content) =>
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
    writeFiles(this.dir, Object.fromEntries(Object.entries(files).map(([name, content]) => [name, asText(content)])));
    return this;
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  /** A session that is not saved yet, in a project folder that exists. */
  session({ project = 'api', day = 0, ...setting } = {}) {
    const cwd = this.path(`code/${project}`);
    mkdirSync(cwd, { recursive: true });
    const defaults = {
      sessionId: `session-${++sessions}`,
      cwd,
      version: '2.1.358',
      model: MODELS.opus,
      startedAt: START + day * DAY,
    };
    return new TranscriptBuilder({ ...defaults, ...setting });
  }

  fileOf(transcript) {
    return this.path(`.claude/projects/${transcript.path}`);
  }

  save(...transcripts) {
    return this.write(
      Object.fromEntries(transcripts.map((transcript) => [`.claude/projects/${transcript.path}`, String(transcript)])),
    );
  }

  /** One session a day, each with the same things loaded. `work` may return subagents to save too. */
  days(count, loaded, work = () => {}, { from = 0, ...setting } = {}) {
    for (let day = from; day < from + count; day += 1) {
      const session = this.session({ day, ...setting })
        .prompt('Go on.')
        .startup(loaded);
      const children = [work(session, day)].flat().filter((child) => child?.setting?.agentId);
      this.save(session.say(), ...children);
    }
    return this;
  }

  run(...args) {
    return spawnSync(process.execPath, [CLI, ...args], {
      env: this.env,
      cwd: this.dir,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
  }

  /** For a run beside others, or beside a server in this process. */
  start(...args) {
    const child = spawn(process.execPath, [CLI, ...args], { env: this.env, cwd: this.dir });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { child, ended: ended.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
  }

  ok(...args) {
    const { status, stdout, stderr } = this.run(...args);
    expect(status, stderr).toBe(0);
    return stdout;
  }

  audit(...args) {
    return JSON.parse(this.ok('--json', ...args));
  }

  /** Every file of the user's own, with its bytes. */
  snapshot() {
    const names = readdirSync(this.dir, { recursive: true }).filter((name) => !name.startsWith('.local'));
    const content = (name) =>
      statSync(this.path(name), { throwIfNoEntry: false })?.isFile() ? readFileSync(this.path(name), 'latin1') : null;
    return Object.fromEntries(names.map((name) => [name, content(name)]));
  }
}

export const callsOf = (result) =>
  Object.fromEntries(result.tools.filter(({ calls }) => calls > 0).map(({ name, calls }) => [name, calls]));
export const idsOf = (result) => result.actions.map(({ id }) => id).sort();
export const holdsOf = (result) => Object.fromEntries(result.held.map(({ name, reason }) => [name, reason]));
export const named = (rows, name) => rows.find((row) => row.name === name);
export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** Everything that a history's facts decide, without what depends on its files. */
export function totalsOf({
  coverage,
  usage,
  tools,
  subagents,
  hooks,
  failures,
  time,
  sessions,
  startup,
  windows,
  habits,
}) {
  return {
    counts: [coverage.sessions, coverage.subagents, coverage.toolCalls, coverage.requests],
    usage,
    tools,
    subagents,
    hooks: hooks.map(withoutPlace),
    time,
    sessions: sessions.map(withoutPlace),
    startup,
    windows,
    failures: failures.map(({ tool, cause, count }) => [tool, cause, count]),
    habits: habits.map(({ habit, times }) => [habit, times]),
  };
}

const withoutPlace = ({ file: _file, line: _line, gone: _gone, ...figures }) => figures;

/** A session that goes on from a copy of another, as `--fork-session` writes it. */
export function forkOf(origin, sessionId) {
  const fork = new TranscriptBuilder({ ...origin.setting, sessionId, startedAt: origin.time + 60_000 });
  fork.rows.push(...origin.rows.map((row) => ({ ...row, sessionId })));
  return fork;
}

export const agentFile = (name, more = '') =>
  `---\nname: ${name}\n${more}description: Does ${name} work.\n---\nBody.\n`;
export const skillFile = (description = 'Does a job.', body = 'Body.') =>
  `---\ndescription: ${description}\n---\n${body}\n`;

/** The files of an installed and enabled plugin `<name>@market`, with `files` under its root. */
export function pluginFiles(home, plugins) {
  const names = Object.keys(plugins);
  const root = (name) => `.claude/plugins/cache/market/${name}/1.0.0`;
  return {
    '.claude/settings.json': { enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@market`, true])) },
    '.claude/plugins/installed_plugins.json': {
      version: 2,
      plugins: Object.fromEntries(
        names.map((name) => [
          `${name}@market`,
          [{ scope: 'user', version: '1.0.0', installPath: home.path(root(name)) }],
        ]),
      ),
    },
    ...Object.fromEntries(
      names.flatMap((name) =>
        Object.entries({ '.claude-plugin/plugin.json': { name }, ...plugins[name] }).map(([file, content]) => [
          `${root(name)}/${file}`,
          content,
        ]),
      ),
    ),
  };
}

export const TOOLS = { Bash: 4000, Read: 2000, ToolSearch: 1400 };
