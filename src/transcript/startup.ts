import { presentName } from '../catalog/tools.ts';
import { sum } from '../support/collections.ts';
import { asArray, asName, asObject, asText, asTexts, type JsonObject } from '../support/json.ts';
import { charsOf, jsonChars } from './content.ts';
import type { Attachment } from './entry.ts';
import type { Part, PartKind } from './facts.ts';
import { SEPARATOR_CHARS } from './parts.ts';
import { listedSkills } from './skill-listing.ts';

/** What a conversation has loaded so far, less what earlier batches have already reported. */
export interface Startup {
  parts: Part[];
  hasSchemas: boolean;
}

interface StartupRecord {
  parts: Part[];
  /** The kinds that it lists in full, as opposed to adding to them. */
  replaces?: PartKind[];
  removes?: { kinds: PartKind[]; names: string[] };
}

function part(kind: PartKind, name: unknown, chars: number): Part[] {
  const storedName = asName(name, 1000);
  return storedName === null ? [] : [[kind, kind === 'tool' ? presentName(storedName) : storedName, chars, 0]];
}

function delta(kind: PartKind, names: unknown, texts: unknown, removed: unknown): StartupRecord {
  const parts = asArray(names).flatMap((name, index) => part(kind, name, asText(asArray(texts)[index] ?? name).length));
  return { parts, removes: { kinds: [kind], names: asTexts(removed) } };
}

function request(systemChars: number, schemas: readonly unknown[]): StartupRecord {
  const tools = schemas
    .map(asObject)
    .filter((schema) => schema.defer_loading !== true)
    .flatMap((schema) => part('tool', schema.name, JSON.stringify(schema).length));
  const system = systemChars > 0 ? part('system', 'system prompt', systemChars) : [];
  return { parts: [...system, ...tools], replaces: tools.length > 0 ? ['system', 'tool'] : [] };
}

/** A surfaced tool is among the added names, but comes with its whole schema. A repeat only points to the first. */
function deferredTools({ addedNames, addedLines, removedNames, surfacedDefinitions }: JsonObject): StartupRecord {
  const surfaced = asArray(surfacedDefinitions)
    .map(asObject)
    .flatMap(({ name, definition }) => part('surfaced', name, jsonChars(definition)));
  const { parts } = delta('deferred', addedNames, addedLines, removedNames);
  const names = new Set(surfaced.map(([, name]) => name));
  return {
    parts: [...parts.filter(([, name]) => !names.has(name)), ...surfaced],
    removes: { kinds: ['deferred', 'surfaced'], names: asTexts(removedNames) },
  };
}

function skillListing({ content, names, isInitial }: JsonObject): StartupRecord {
  const parts = [...listedSkills(asText(content), asTexts(names))].flatMap(([name, chars]) =>
    part('skill', name, chars),
  );
  return { parts, replaces: isInitial === true ? ['skill'] : [] };
}

const READERS: Record<string, (payload: JsonObject) => StartupRecord> = {
  // A shape with no tools is a side request, such as the one that titles the session.
  shape: ({ system, tools }) => (asArray(tools).length > 0 ? request(charsOf(system), asArray(tools)) : { parts: [] }),
  prompt_snapshot: ({ systemPrompt, cliPrefix, tools }) =>
    request(
      asTexts(systemPrompt).join('\n\n').length + asText(cliPrefix).length,
      asArray(tools).map((tool) => asObject(tool).schema),
    ),
  deferred_tools_delta: deferredTools,
  agent_listing_delta: (it) => delta('agent', it.addedTypes, it.addedLines, it.removedTypes),
  mcp_instructions_delta: (it) => delta('mcp-instructions', it.addedNames, it.addedBlocks, it.removedNames),
  skill_listing: skillListing,
  instructions: ({ files }) => ({
    parts: asArray(files)
      .map(asObject)
      .flatMap(({ type, path, content }) =>
        part(/Mem$/.test(asText(type)) ? 'memory' : 'instructions', path, asText(content).length),
      ),
  }),
};

export const STARTUP_RECORDS: ReadonlyMap<string, (payload: JsonObject) => StartupRecord> = new Map(
  Object.entries(READERS),
);

interface Measured extends StartupRecord {
  /** Of its parts, with the breaks between them. */
  chars: number;
}

// The line parser hands out the same object for the same bytes.
const readBefore = new WeakMap<JsonObject, Measured>();

function read(attachment: Attachment): Measured | undefined {
  const reader = STARTUP_RECORDS.get(attachment.type);
  if (!reader) return undefined;
  const { payload } = attachment;
  const known = readBefore.get(payload);
  if (known) return known;
  const { parts, replaces, removes } = reader(payload);
  const chars = sum(parts, ([kind, , chars]) => chars + (SEPARATOR_CHARS[kind] ?? 0));
  return readBefore.set(payload, { parts, replaces, removes, chars }).get(payload);
}

/** The size of what a startup record lists. Undefined for any other attachment. */
export function listedChars(attachment: Attachment): number | undefined {
  return read(attachment)?.chars;
}

/** Text that goes out with the first request, where several sources may share a name. */
export function addText(startup: Startup, kind: PartKind, name: string, chars: number): void {
  if (chars <= 0) return;
  const index = startup.parts.findIndex((known) => known[0] === kind && known[1] === name);
  if (index < 0) startup.parts.push([kind, name, chars, 0]);
  else startup.parts[index] = [kind, name, chars + (startup.parts[index]?.[2] ?? 0), 0];
}

export function asLate([kind, name, chars]: Part): Part {
  return [kind, name, chars, 1];
}

function addBeforeReply(startup: Startup, { parts, replaces = [], removes }: StartupRecord): void {
  const outdated = (known: Part): boolean =>
    replaces.includes(known[0]) || Boolean(removes?.kinds.includes(known[0]) && removes.names.includes(known[1]));
  const outdatesAny = replaces.length > 0 || removes?.names.length;
  startup.parts = (outdatesAny ? startup.parts.filter((known) => !outdated(known)) : startup.parts).concat(parts);
}

/** Folds in an attachment, or a request's shape, given how far the conversation has come. */
export function addStartupRecord(
  startup: Startup,
  attachment: Attachment,
  phase: 'before-reply' | 'fresh' | 'continued',
): void {
  const { type } = attachment;
  const record = read(attachment);
  const listsSchemas = record?.replaces?.includes('tool') ?? false;
  if (phase === 'before-reply') {
    if (record) addBeforeReply(startup, record);
    addText(startup, 'reminder', type, attachment.renderedChars - (record?.chars ?? 0));
  } else if (record && type !== 'shape') {
    // The snapshot with the first request's schemas is written only after the reply.
    const describesFirstRequest = listsSchemas && !startup.hasSchemas && phase === 'fresh';
    startup.parts = startup.parts.concat(describesFirstRequest ? record.parts : record.parts.map(asLate));
  } else return;
  startup.hasSchemas ||= listsSchemas;
}
