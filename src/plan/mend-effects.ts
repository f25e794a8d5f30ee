import { isDeferrable, TOOL_SEARCH_CHARS, WORKFLOW_GUIDE } from '../catalog/tools.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Edit } from '../setup/edit.ts';
import type { Cuts } from './predict.ts';
import { keptBy } from './subagents/tool-list.ts';

interface Effect {
  loses: string;
  /** What later requests are spared, and what they gain in its place. */
  cuts?: Cuts;
  addsChars?: number;
  /** Whether a first request shows the mend, for those that leave a trace. */
  shows?: (session: Transcript) => boolean;
}

export function restoresToolSearch({ path, value }: Edit): boolean {
  return value === 'ToolSearch' || path.includes('ENABLE_TOOL_SEARCH');
}

export function effectOfMend(file: string, mend: Edit): Effect {
  const { path: key, renameTo } = mend;
  if (restoresToolSearch(mend))
    return {
      loses: 'Claude looks a deferred tool up before it first uses it, which takes one more request.',
      cuts: isDeferrable,
      addsChars: TOOL_SEARCH_CHARS,
      shows: ({ loadout }) => loadout.parts.some(({ kind, name }) => kind === 'tool' && name === 'ToolSearch'),
    };
  if (key.includes(WORKFLOW_GUIDE))
    return {
      loses: 'Claude can load Workflow’s guide as a skill again.',
      shows: ({ loadout }) => loadout.parts.some(({ kind, name }) => kind === 'skill' && name === WORKFLOW_GUIDE),
    };
  if (renameTo === 'paths') {
    const cuts: Cuts = ({ kind, name }) => kind === 'instructions' && name === file;
    const loses =
      'It is loaded only once Claude opens a file that matches. The saving holds for sessions that open none.';
    return { loses, cuts, shows: ({ loadout }) => !loadout.parts.some(cuts) };
  }
  if (renameTo === 'when_to_use') return { loses: 'The skill’s line in the listing grows by that text.' };
  if (renameTo) return { loses: 'The agent loses the tools that its file already means it not to have.' };
  if (key.includes('autoCompactWindow'))
    return { loses: 'Conversations compact at that window, and lose detail when they do.' };
  return { loses: 'Nothing of yours, but what the client has ignored starts to hold. Read the file first.' };
}

/** Which tools an agent has once a list of its file is read under the right key. */
export function keptAfter({ renameTo }: Edit, tools: string[]): ((tool: string) => boolean) | undefined {
  if (renameTo === 'tools') return keptBy(tools);
  return renameTo === 'disallowedTools' ? (tool) => !keptBy(tools)(tool) : undefined;
}
