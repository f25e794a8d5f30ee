import { goesWithWorkflows, wireName } from '../catalog/tools.ts';
import { isEnabled, type Profile } from '../setup/inventory.ts';
import { deniesTool, denyRules, setting } from '../setup/settings.ts';
import type { Item } from './items.ts';

function isOffItself(item: Item, profile: Profile): boolean {
  const { settings } = profile;
  const { kind, name, owner } = item;
  if (kind === 'tool') return deniesTool(settings, name);
  if (kind === 'server') return profile.serversOff.some((server) => wireName(server) === wireName(name));
  if (kind === 'plugin') return owner !== 'unknown' && !isEnabled(profile, name);
  if (kind === 'agent')
    return denyRules(settings).some((rule) => rule === `Agent(${name})` || rule === `Task(${name})`);
  const bundledOff =
    (goesWithWorkflows(item) && setting(settings, 'disableWorkflows') === true) ||
    (owner === 'built-in' && setting(settings, 'disableBundledSkills') === true);
  return bundledOff || (owner !== 'plugin' && (setting(settings, 'skillOverrides', name) ?? 'on') !== 'on');
}

/** Whether today's settings take the item, or what it belongs to, out of the request. */
export function isSwitchedOff(item: Item, profile: Profile): boolean {
  return item.lineage.some((part) => isOffItself(part, profile));
}
