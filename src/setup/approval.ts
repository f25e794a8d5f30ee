import path from 'node:path';
import { asTexts, type JsonObject } from '../support/json.ts';
import { readTextOrNothing } from '../support/read-files.ts';
import { listSetting, type Settings, type SettingsFile, setting } from './settings.ts';

/** Git's index may drop the start of a path, so only its end is looked for. A false match approves less, never more. */
function tracksLocalSettings(root: string): boolean {
  return readTextOrNothing(path.join(root, '.git', 'index'))?.includes('local.json') ?? false;
}

/** Which servers of a `.mcp.json` lack the user's approval. An untrusted repository cannot approve its own. */
export function unapproved(names: string[], settings: Settings, projectState: JsonObject, root = ''): string[] {
  if (names.length === 0) return names;
  const isUsersOwn = ({ level, path: file }: SettingsFile): boolean =>
    level !== 'project' || (file.endsWith('.local.json') && !tracksLocalSettings(root));
  const approving = projectState.hasTrustDialogAccepted === true ? settings : settings.filter(isUsersOwn);
  const approvesAll =
    (setting(approving, 'enableAllProjectMcpServers') ?? projectState.enableAllProjectMcpServers) === true;
  const approved = [...listSetting(approving, 'enabledMcpjsonServers'), ...asTexts(projectState.enabledMcpjsonServers)];
  return approvesAll ? [] : names.filter((name) => !approved.includes(name));
}
