import { charsPerToken, parseModel, schemaCharsPerToken } from '../catalog/models.ts';
import { groupOf, type PartGroup } from '../plan/part-groups.ts';
import { ranked, sum } from '../support/collections.ts';
import { asText, type JsonObject } from '../support/json.ts';
import { textsOf } from '../transcript/content.ts';
import { loadedTools, messageTexts } from './measure.ts';

export interface RequestPart {
  group: PartGroup;
  name: string;
  chars: number;
  /** Estimated from the characters: the stub has no tokenizer. */
  tokens: number;
}

/** A request has no fields for its parts, so each is known by the line that opens it. A file names itself there. */
const OPENINGS: [opening: RegExp, group: PartGroup, name: string][] = [
  [/^Contents of (.+?)(?: \(.*\))?:$/, 'memory', ''],
  [/^The following deferred tools /, 'tools', 'names of deferred tools'],
  [/^The following skills are available/, 'skills', 'skill listing'],
  [/^Available agent types /, 'agents', 'agent listing'],
  [/^# MCP Server Instructions/, 'mcp', 'server instructions'],
  [/^(?:<\/system-reminder>|# Environment$|Today's date is )/, 'system', 'reminders'],
];

type Named = Omit<RequestPart, 'tokens'>;

function piecesOf(text: string): Named[] {
  let current: Omit<Named, 'chars'> = { group: 'system', name: 'reminders' };
  return text.split(/(?<=\n)/).map((line) => {
    const [opening, group, name] = OPENINGS.find(([pattern]) => pattern.test(line.trimEnd())) ?? [];
    if (opening && group) current = { group, name: name || (opening.exec(line.trimEnd())?.[1] ?? '') };
    return { ...current, chars: line.length };
  });
}

/** Largest first. Their characters add up to the request's. */
export function partsOf(request: JsonObject): RequestPart[] {
  const model = parseModel(asText(request.model) || null);
  const schemas = loadedTools(request).map(({ name, chars }) => ({
    group: groupOf({ kind: 'tool', name }),
    name,
    chars,
    tokens: Math.round(chars / schemaCharsPerToken(model, name)),
  }));
  const system = textsOf(request.system).map(
    ({ length }): Named => ({ group: 'system', name: 'system prompt', chars: length }),
  );
  const pieces = Map.groupBy([...system, ...messageTexts(request).flatMap(piecesOf)], ({ name }) => name);
  const prose = [...pieces].map(([name, own]) => {
    const chars = sum(own, (piece) => piece.chars);
    return { group: own[0]?.group ?? 'system', name, chars, tokens: Math.round(chars / charsPerToken(model).prose) };
  });
  return ranked(
    [...schemas, ...prose],
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}
