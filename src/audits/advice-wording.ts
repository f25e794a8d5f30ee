import { firstVersionWith, SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import type { ModelNote } from '../plan/action-kind.ts';
import { NEEDED } from '../plan/enough-history.ts';
import type { Hold } from '../plan/removal/holds.ts';
import { about, usd } from '../support/format.ts';

export const HOLD_WORDING: Record<Hold, string> = {
  'too-early': `Too early: removal needs ${NEEDED.sessions} sessions over ${NEEDED.days} days, or ${NEEDED.projectSessions} sessions for one project.`,
  protected: 'The client relies on it.',
  'part-of-used-feature': 'It belongs to a feature that you use.',
  'counted-by-client': 'The client’s own counter shows recent use.',
  'used-in-forgotten': 'It had recent use in a project whose facts were deleted.',
  'referred-to': 'A setting, skill, agent, hook or plugin refers to it.',
  'works-unseen':
    'The plugin has hooks, a language server or another part that works without calls, so calls cannot judge it.',
  'plugin-part': 'It comes with a plugin, and goes only with the whole of it.',
  connector: 'It is a claude.ai connector: switch it off with /mcp.',
  synced:
    'It is synced from your claude.ai account: switch it off there, or all such skills with "syncClaudeAiSkills": false.',
  'not-in-setup': 'It is not in your setup now, so there is no file to change.',
  'set-elsewhere': 'Managed settings decide it.',
  'old-client': `Shortening a skill needs client ${firstVersionWith('skillOverrides')} or later.`,
  'over-budget': 'The skill listing is over its budget, so other descriptions would take the room.',
  kept: 'You chose to keep it.',
  'unknown-runs': 'Recent subagent runs have no transcript, and a use may be in them.',
  'incomplete-scan': 'Withheld: part of the history or setup could not be read, and a use may be in it.',
  'no-schemas': 'Withheld: the newest sessions record no tool schemas in a form that this version knows.',
  'no-startup-records': 'Withheld: the newest sessions have no startup records in a form that this version knows.',
};

const FORCE = `${SUBAGENT_MODEL_VARIABLE}=sonnet with ${SUBAGENT_MODEL_VARIABLE}_FORCE=1 (client ${firstVersionWith('subagentModelForce')} or later) moves it, but overrides every pin and explicit choice.`;

export const MODEL_NOTE_WORDING: Record<ModelNote['reason'], string> = {
  'ignores-default': `A default for subagents does not move it. An agent file of the same name with "model: sonnet" does, but replaces its built-in prompt and tools. ${FORCE}`,
  'plugin-inherits': `Its plugin says "model: inherit", and an update would overwrite an edit there. A copy in your own agents folder can be pinned. ${FORCE}`,
  'old-client': `On your client, ${SUBAGENT_MODEL_VARIABLE}=sonnet would move it, but would also override every pin and explicit choice. From ${firstVersionWith('subagentModelIsDefault')} it is only a default: update, then audit again.`,
  forced: `${SUBAGENT_MODEL_VARIABLE}_FORCE is set, so a default would override every pin and explicit choice. Remove it, then audit again.`,
};

export function tokenImpact(tokens: number): string {
  return `${about(tokens)} tokens a request`;
}

export function priceImpact(savedUsd: number | null): string {
  return savedUsd === null ? 'not priced' : `${usd(savedUsd)} at list price`;
}
