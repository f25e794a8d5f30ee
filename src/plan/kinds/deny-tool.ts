import { BUILT_IN_TOOLS, isMcpTool, WORKFLOW_SKILLS } from '../../catalog/tools.ts';
import { add, set } from '../edits.ts';
import { fitsDenyRule } from '../removal/holds.ts';
import { isInUse } from '../removal/recent-use.ts';
import { removalKind } from '../removal/removal-kind.ts';

export const denyTool = removalKind({
  itemKind: 'tool',
  title: (target) => `Switch off ${target}`,
  edit: ({ target, bySwitch }) => (bySwitch ? set(true, 'disableWorkflows') : add(target, 'permissions', 'deny')),
  loses: ({ name }) =>
    `You lose ${BUILT_IN_TOOLS.get(name)?.gives ?? 'whatever this tool does; it is newer than this audit'}.`,
  // A server's tools go with the server.
  appliesTo: ({ name }) => !isMcpTool(name),
  hold({ name }, { evidence }) {
    const tool = BUILT_IN_TOOLS.get(name);
    if (tool?.protected) return 'protected';
    const companions = [
      ...(tool?.neededByTools ?? []).map((other) => evidence.items.find('tool', other)),
      ...(tool?.neededBySkills ?? []).map((skill) => evidence.items.find('skill', skill)),
    ];
    if (companions.some((companion) => isInUse(evidence, companion))) return 'part-of-used-feature';
    return fitsDenyRule(name) ? null : 'not-in-setup';
  },
  details: ({ name }, { loadout }) => ({
    bySwitch:
      name === 'Workflow' && loadout.parts.some((part) => part.kind === 'skill' && WORKFLOW_SKILLS.includes(part.name)),
  }),
});
