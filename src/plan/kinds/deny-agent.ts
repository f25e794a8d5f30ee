import { BUILT_IN_AGENTS } from '../../catalog/client.ts';
import { add } from '../edits.ts';
import { fitsDenyRule } from '../removal/holds.ts';
import { recentOf } from '../removal/recent-use.ts';
import { removalKind } from '../removal/removal-kind.ts';

export const denyAgent = removalKind({
  itemKind: 'agent',
  title: (target) => `Switch off the ${target} agent`,
  edit: ({ target }) => add(`Agent(${target})`, 'permissions', 'deny'),
  loses: () => 'Claude can no longer delegate to it. Its file stays.',
  hold({ name, lineage: [, plugin] }, { evidence }) {
    if (BUILT_IN_AGENTS.has(name)) return 'protected';
    // A plugin with no use is judged as a whole.
    if (plugin && recentOf(evidence, plugin.uses).length === 0) return 'plugin-part';
    return fitsDenyRule(name) ? null : 'not-in-setup';
  },
});
