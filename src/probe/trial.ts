import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { settingsOf } from '../plan/edits.ts';
import type { Edit } from '../setup/edit.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import { setting, variable } from '../setup/settings.ts';
import { UserError } from '../support/errors.ts';
import { asArray, asObject, type JsonObject } from '../support/json.ts';
import { runClient } from './client.ts';
import { refuseUnlessContained, routeTo } from './routing.ts';
import { type Reply, type ReplyBlock, startStub } from './stub.ts';

/** Where and how the client is started. */
export interface Site {
  program: string;
  project: string;
  installation: Installation;
  profile: Profile;
  /** For a project whose settings name none. */
  model?: string;
  /** The value of `ENABLE_TOOL_SEARCH` that gives what real sessions have. */
  toolSearch: string;
}

/** What is tried on top of the user's files, which stay as they are. */
export interface Trial {
  edits?: readonly Edit[];
  agents?: Record<string, JsonObject>;
}

export const DONE: ReplyBlock[] = [{ type: 'text', text: 'ok' }];

/** A call that runs nothing, and makes the client send one more request. */
export function idleCall(id: string): ReplyBlock[] {
  return [{ type: 'tool_use', id, name: 'NoSuchTool', input: {} }];
}

/** Nothing that a user's or a project's files name may run, but for servers that the user has approved. */
function restraintsFor({ unapprovedServers }: Profile): JsonObject {
  return {
    disableAllHooks: true,
    disableSkillShellExecution: true,
    apiKeyHelper: '',
    disabledMcpjsonServers: unapprovedServers,
  };
}

/** `claude.cmd` is started through `cmd.exe`, which mangles quotes and takes only a short line, so there JSON goes by file. */
async function withJsonOptions<T>(
  options: Record<string, object | undefined>,
  use: (args: string[]) => Promise<T>,
): Promise<T> {
  using scratch =
    process.platform === 'win32' ? mkdtempDisposableSync(path.join(tmpdir(), 'cc-tool-audit-')) : undefined;
  const folder = scratch?.path;
  const argumentFor = (name: string, json: string): string => {
    if (folder === undefined) return json;
    writeFileSync(path.join(folder, `${name}.json`), json);
    return path.join(folder, `${name}.json`);
  };
  return await use(
    Object.entries(options).flatMap(([name, value]) =>
      value ? [`--${name}`, argumentFor(name, JSON.stringify(value))] : [],
    ),
  );
}

/** Runs the client once, with `reply` in the model's place. Gives the first request of its conversation. */
export async function runTrial(
  site: Site,
  { edits = [], agents }: Trial,
  reply: (request: JsonObject) => Reply = () => DONE,
): Promise<JsonObject> {
  const { installation, profile, project, model } = site;
  refuseUnlessContained(profile.settings);
  let first: JsonObject | undefined;
  const stub = await startStub((request) => {
    // Titles and the like are asked for without tools.
    if (asArray(request.tools).length > 0) first ??= request;
    return reply(request);
  });
  try {
    const tried = settingsOf(edits);
    const routing = routeTo(stub.url, profile.settings, installation.stateVariables);
    const env = {
      // Another base URL turns tool search off, which the user's real sessions may not have.
      ENABLE_TOOL_SEARCH: site.toolSearch,
      // A server that is slow to start would be in some requests and not in others.
      MCP_CONNECTION_NONBLOCKING: 'false',
      ...asObject(tried.env),
      ...routing,
    };
    // Schemas differ by model. A model in settings may carry a context size that transcripts drop, so it is left to stand.
    const isModelOpen = model && !setting(profile.settings, 'model') && !variable(profile.settings, 'ANTHROPIC_MODEL');
    const code = await withJsonOptions({ agents, settings: { ...tried, ...restraintsFor(profile), env } }, (args) =>
      runClient(site.program, isModelOpen ? [`--model=${model}`, ...args] : args, project, env, installation),
    );
    if (first) return first;
    throw new UserError(
      `The client ended (exit ${code}) without sending a request to the stub. Check that "claude -p hi" works in ${project}.`,
    );
  } finally {
    stub.close();
  }
}
