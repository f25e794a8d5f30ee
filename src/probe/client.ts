import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { Installation } from '../setup/inventory.ts';
import { defaultConfigDir } from '../setup/locations.ts';
import { sum } from '../support/collections.ts';
import { errorCode, UserError } from '../support/errors.ts';
import { asArray, asObject, asText, type JsonObject } from '../support/json.ts';
import { textsOf } from '../transcript/content.ts';

const TIMEOUT_MS = 120_000;

export interface Measurement {
  /** Text, and loaded schemas as compact JSON: the unit of every prediction. */
  chars: number;
  tools: string[];
}

export function measure({ system, messages, tools }: JsonObject): Measurement {
  const loaded = asArray(tools)
    .map(asObject)
    .filter((tool) => tool.defer_loading !== true);
  const text = [system, ...asArray(messages).map((message) => asObject(message).content)].flatMap(textsOf).join('');
  return {
    chars: text.length + sum(loaded, (tool) => JSON.stringify(tool).length),
    tools: loaded.map(({ name }) => asText(name)),
  };
}

/** Points the client at the config folder that was audited, and at the `.claude.json` that goes with it. */
export function locationOf({ configDir, stateFile }: Installation): NodeJS.ProcessEnv {
  if (configDir === defaultConfigDir()) return {};
  const home = path.dirname(stateFile);
  return home === configDir
    ? { CLAUDE_CONFIG_DIR: configDir }
    : { CLAUDE_CONFIG_DIR: undefined, HOME: home, USERPROFILE: home };
}

/** One headless turn. Its output may quote the user's configuration, so it is dropped. */
export async function runClient(
  program: string,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<number | null> {
  const child = spawn(program, ['-p', 'hi', '--no-session-persistence', ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: 'ignore',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  try {
    const [code] = await once(child, 'exit');
    return code;
  } catch (error) {
    if (errorCode(error) === 'ABORT_ERR') return null;
    throw new UserError(
      `Could not start ${program} (${errorCode(error)}). Put claude on your PATH, or name it with --claude.`,
    );
  }
}
