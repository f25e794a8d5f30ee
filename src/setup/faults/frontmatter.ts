import { currentClientHas } from '../../catalog/client.ts';
import { BUILT_IN_TOOLS, isMcpTool, miscasedTool, toolIn } from '../../catalog/tools.ts';
import { asText } from '../../support/json.ts';
import { readTextOrNothing } from '../../support/read-files.ts';
import { realPathOf } from '../../support/write-whole.ts';
import { fieldNames, findField, frontmatterField, listField } from '../frontmatter.ts';
import { lineAt } from '../settings-syntax.ts';
import { type Fault, fault, type Reason } from './fault.ts';

export type DefinitionKind = 'agent' | 'skill' | 'rule';

/** The keys that the client reads, each with the words that other kinds of file, or other tools, use for it. */
export const KEYS: Record<DefinitionKind, Record<string, string[]>> = {
  agent: { tools: ['allowed-tools'], disallowedTools: [], model: [], mcpServers: [] },
  skill: {
    'allowed-tools': ['tools'],
    'disable-model-invocation': [],
    'user-invocable': [],
    when_to_use: [],
    paths: ['globs'],
  },
  rule: { paths: ['globs', 'glob', 'path', 'applyTo'] },
};

const WITHOUT_IT: Record<string, string> = {
  tools: 'the agent has every tool',
  paths: 'it is loaded whichever files are open',
};

const plain = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

function meantKey(kind: DefinitionKind, key: string): string | undefined {
  const [meant] =
    Object.entries(KEYS[kind]).find(([right, others]) =>
      [right, ...others].some((word) => plain(word) === plain(key)),
    ) ?? [];
  return meant === key ? undefined : meant;
}

const isTool = (entry: string): boolean => BUILT_IN_TOOLS.has(toolIn(entry)) || isMcpTool(entry);

/** A rename that would grant permissions, start a server, change a model or leave an agent without its tools is the user's to make. */
function isSafeToRename(text: string, key: string, meant: string): boolean {
  const entries = listField(text, key) ?? [];
  // An agent with none of its listed tools cannot start.
  if (meant === 'tools')
    return entries.every(isTool) && entries.some((entry) => !BUILT_IN_TOOLS.get(toolIn(entry))?.onlyIfSeen);
  if (meant === 'disallowedTools') return entries.length > 0 && entries.every(isTool);
  return meant === 'paths' ? entries.length > 0 : meant === 'when_to_use';
}

/** A link may lead to a file that another tool reads, with that tool's keys. */
function isAnotherTools(file: string): boolean {
  const real = realPathOf(file);
  return real !== file && !/[/\\]\.?claude[/\\]/.test(real);
}

function agentProblem(text: string, version: string | null): [key: string, detail: string] | undefined {
  const [name, description] = ['name', 'description'].map((key) => frontmatterField(text, key));
  // Without either it is a note, and no agent.
  if (name && !description) return ['name', 'It has no description.'];
  if (description && !name) return ['description', 'It has no name.'];
  if (asText(name).includes(':') && currentClientHas(version, 'agentColonReserved'))
    return ['name', 'Its name has a colon.'];
  return undefined;
}

/** Keys that do nothing in the frontmatter of an agent, a skill or a rule. */
export function faultsInFrontmatter(file: string, kind: DefinitionKind, version: string | null): Fault[] {
  const text = readTextOrNothing(file) ?? '';
  const at = (key: string, reason: Reason, more: Partial<Fault>): Fault =>
    fault({ file, line: lineAt(text, findField(text, key)?.offset ?? 0), key, reason, ...more });
  if (/^\s/.test(text) && fieldNames(text.trimStart()).length > 0) return [at('frontmatter', 'late-frontmatter', {})];
  const keys = fieldNames(text);
  const misplaced = keys.flatMap((key) => {
    const meant = meantKey(kind, key);
    // Beside the right key, or in a rule that is meant to hold always, it is there for another tool.
    if (
      !meant ||
      keys.includes(meant) ||
      !frontmatterField(text, key) ||
      frontmatterField(text, 'alwaysApply') === true
    )
      return [];
    const detail = `In ${kind === 'agent' ? 'an' : 'a'} ${kind} the key is ${meant}${WITHOUT_IT[meant] ? `; as it is, ${WITHOUT_IT[meant]}` : ''}.`;
    const isOnlySpelling = keys.filter((other) => meantKey(kind, other) === meant).length === 1;
    const isCertain = isOnlySpelling && !isAnotherTools(file) && isSafeToRename(text, key, meant);
    return at(key, 'misplaced-key', {
      detail,
      mend: isCertain ? { path: [key], value: null, append: false, renameTo: meant } : null,
    });
  });
  if (kind !== 'agent') return misplaced;
  const problem = agentProblem(text, version);
  if (problem) return [at(problem[0], 'agent-skipped', { detail: problem[1] })];
  const miscased = ['tools', 'disallowedTools'].flatMap((key) =>
    (listField(text, key) ?? []).map(toolIn).flatMap((name) => {
      const meant = miscasedTool(name);
      return meant ? at(key, 'wrong-case', { name, detail: `The tool is ${meant}.` }) : [];
    }),
  );
  return [...misplaced, ...miscased];
}
