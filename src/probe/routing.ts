import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { type Settings, variable } from '../setup/settings.ts';
import { UserError } from '../support/errors.ts';
import { asObject } from '../support/json.ts';

/** Variables that can send a request somewhere else, or add a credential to it. */
const ROUTING =
  /^(?:ANTHROPIC_(?:\w*BASE_URL|UNIX_SOCKET|API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|CLAUDE_CODE_(?:USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|OAUTH_TOKEN|API_BASE_URL|PROVIDER_MANAGED_BY_HOST))$/i;
const PROXY = /^(?:https?|all|no)_proxy$/i;
const ALWAYS_CLEARED = [
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
  'CLAUDE_CODE_USE_MANTLE',
  'CLAUDE_CODE_USE_GATEWAY',
  'CLAUDE_CODE_USE_ANTHROPIC_AWS',
  'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD',
  'ANTHROPIC_UNIX_SOCKET',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_CUSTOM_HEADERS',
  'CLAUDE_CODE_ENABLE_TELEMETRY',
];
/** Managed keys that choose an endpoint or run a command, whatever `--settings` says. */
const MANAGED_OBSTACLES = [
  'hooks',
  'apiKeyHelper',
  'policyHelper',
  'forceLoginMethod',
  'forceLoginGatewayUrl',
  'forceRemoteSettingsRefresh',
];

/** Policies that an operating system holds, which cannot be read as files. */
function hasSystemPolicy(): boolean {
  if (process.platform === 'darwin') {
    return ['', `${userInfo().username}/`].some((user) =>
      existsSync(`/Library/Managed Preferences/${user}com.anthropic.claudecode.plist`),
    );
  }
  return (
    process.platform === 'win32' &&
    ['HKLM', 'HKCU'].some((hive) => spawnSync('reg', ['query', `${hive}\\SOFTWARE\\Policies\\ClaudeCode`]).status === 0)
  );
}

/** Managed settings beat everything that we can pass, so with some of them the request could get out. */
export function refuseUnlessContained(settings: Settings): void {
  const refuse = (cause: string): never => {
    throw new UserError(
      `${cause}, and managed settings cannot be overridden. The client could reach a real endpoint or run a command, so it was not started.`,
    );
  };
  if (hasSystemPolicy()) refuse('This machine has a system policy for Claude Code');
  for (const { path, level, values, problem } of settings) {
    if (level !== 'managed') continue;
    if (problem) refuse(`${path} cannot be checked (line ${problem.line}: ${problem.reason})`);
    const obstacle =
      Object.keys(asObject(values.env)).find((name) => ROUTING.test(name) || PROXY.test(name)) ??
      MANAGED_OBSTACLES.find((key) => values[key] && JSON.stringify(values[key]) !== '{}') ??
      (values.disableAllHooks === false ? 'disableAllHooks' : undefined);
    if (obstacle) refuse(`${path} sets ${obstacle}`);
  }
}

/** Variables that take the request to the stub. Settings beat the environment, so they are passed both ways. */
export function routeTo(stubUrl: string, settings: Settings, stateVariables: string[]): Record<string, string> {
  const named = [
    ...Object.keys(process.env),
    ...stateVariables,
    ...settings.flatMap(({ values }) => Object.keys(asObject(values.env))),
  ];
  // MCP servers may need the proxy, so it stays, with loopback excepted.
  const exceptions = variable(settings, 'no_proxy') || variable(settings, 'NO_PROXY');
  const noProxy = exceptions === '*' ? '*' : [exceptions, '127.0.0.1'].filter(Boolean).join(',');
  return {
    ...Object.fromEntries([...ALWAYS_CLEARED, ...named.filter((name) => ROUTING.test(name))].map((name) => [name, ''])),
    // Should a provider that is unknown here be switched on, its requests end at the stub too.
    ...Object.fromEntries(named.filter((name) => /^ANTHROPIC_\w*BASE_URL$/.test(name)).map((name) => [name, stubUrl])),
    ANTHROPIC_BASE_URL: stubUrl,
    ANTHROPIC_API_KEY: 'placeholder',
    NO_PROXY: noProxy,
    no_proxy: noProxy,
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}
