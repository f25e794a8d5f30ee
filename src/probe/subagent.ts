import { makeEdits } from '../changes/editors.ts';
import { set } from '../plan/edits.ts';
import type { Agent } from '../setup/definitions.ts';
import type { Edit } from '../setup/edit.ts';
import { FRONTMATTER, frontmatterField, listField } from '../setup/frontmatter.ts';
import { asArray, asText, asTexts, type JsonObject } from '../support/json.ts';
import { readText } from '../support/read-files.ts';
import { loadedTools, type Measurement, measure } from './measure.ts';
import { DONE, idleCall, runTrial, type Site } from './trial.ts';

export const GENERAL = 'general-purpose';
const TASK = 'cc-tool-audit measures this subagent.';
const [SPAWN, STEP] = ['toolu_spawn', 'toolu_step'];

/**
 * An agent's file as `--agents` takes it, which beats the file. It has what shapes a request, and not what would act:
 * hooks, a worktree, or servers that the file itself defines.
 */
function asOption(text: string): JsonObject {
  const field = (key: string): unknown => frontmatterField(text, key) ?? undefined;
  const list = (key: string): string[] | undefined => listField(text, key) ?? undefined;
  const servers = asTexts(field('mcpServers'));
  return {
    description: asText(field('description')) || 'An agent.',
    prompt: text.replace(FRONTMATTER, '').trim() || TASK,
    tools: list('tools'),
    disallowedTools: list('disallowedTools'),
    skills: list('skills'),
    mcpServers: servers.length > 0 ? servers : undefined,
    model: field('model'),
    memory: field('memory'),
    omitClaudeMd: field('omitClaudeMd'),
  };
}

/**
 * A subagent's second request, by when its listings and its servers' instructions have all arrived. Null if the session
 * cannot start it. With no `agent` it is the built-in general one.
 */
export async function measureSubagent(
  site: Site,
  agent: Pick<Agent, 'name' | 'file'> | undefined,
  isInBackground: boolean,
  edits: { frontmatter?: readonly Edit[]; settings?: readonly Edit[] } = {},
): Promise<Measurement | null> {
  const agents = agent && {
    [agent.name]: asOption(makeEdits(agent.file, readText(agent.file) ?? '', edits.frontmatter ?? []).after),
  };
  const input = {
    description: 'Measure',
    prompt: TASK,
    subagent_type: agent?.name ?? GENERAL,
    run_in_background: isInBackground,
  };
  let second: JsonObject | undefined;
  // In auto mode a model would have to approve the spawn, and the stub is none.
  const trial = { agents, edits: [...(edits.settings ?? []), set('default', 'permissions', 'defaultMode')] };
  await runTrial(site, trial, (request) => {
    const said = JSON.stringify(asArray(request.messages));
    if (said.includes(SPAWN)) return DONE;
    if (said.includes(STEP)) second ??= request;
    if (said.includes(TASK)) return second ? DONE : idleCall(STEP);
    const spawner = loadedTools(request).find(({ name }) => name === 'Agent' || name === 'Task');
    return spawner ? [{ type: 'tool_use', id: SPAWN, name: spawner.name, input }] : DONE;
  });
  return second ? measure(second) : null;
}
