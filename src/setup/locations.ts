import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { errorCode, isMissing, UserError } from '../support/errors.ts';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export function managedDir(): string {
  return process.env.CC_TOOL_AUDIT_MANAGED_DIR || (MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code');
}

export function defaultConfigDir(): string {
  return path.resolve(process.env.CLAUDE_CONFIG_DIR || path.join(homedir(), '.claude'));
}

/** `.claude.json` is inside a folder named by `CLAUDE_CONFIG_DIR`, and beside `~/.claude`. */
export function clientStateFile(configDir: string): string {
  const inside = path.join(configDir, '.claude.json');
  const beside = path.join(path.dirname(configDir), '.claude.json');
  const isNamed = Boolean(process.env.CLAUDE_CONFIG_DIR) && configDir === defaultConfigDir() && existsSync(inside);
  return !isNamed && path.basename(configDir) === '.claude' && existsSync(beside) ? beside : inside;
}

export function checkConfigDir(configDir: string): void {
  try {
    readdirSync(configDir);
  } catch (error) {
    const problem = isMissing(error) ? 'is not there' : `cannot be read (${errorCode(error)})`;
    throw new UserError(
      `The config folder ${configDir} ${problem}. Name the right one with --config-dir, or try --demo for a generated history.`,
    );
  }
}
