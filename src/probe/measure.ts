import { wireName } from '../catalog/tools.ts';
import { sum } from '../support/collections.ts';
import { asArray, asObject, asText, type JsonObject } from '../support/json.ts';
import { textsOf } from '../transcript/content.ts';

export interface Measurement {
  /** Text, and loaded schemas as compact JSON: the unit of every prediction. */
  chars: number;
  tools: string[];
  model: string;
}

export function loadedTools({ tools }: JsonObject): { name: string; chars: number }[] {
  return asArray(tools)
    .map(asObject)
    .filter((tool) => tool.defer_loading !== true)
    .map((tool) => ({ name: asText(tool.name), chars: JSON.stringify(tool).length }));
}

export function messageTexts({ messages }: JsonObject): string[] {
  return asArray(messages).flatMap((message) => textsOf(asObject(message).content));
}

/** A server shows by its tools, loaded or deferred, or by its instructions. */
export function hasServer(request: JsonObject, server: string): boolean {
  const signs = [`mcp__${wireName(server)}__`, `\n## ${server}\n`];
  const texts = [...loadedTools(request).map(({ name }) => name), ...textsOf(request.system), ...messageTexts(request)];
  return texts.some((text) => signs.some((sign) => text.includes(sign)));
}

export function measure(request: JsonObject): Measurement {
  const tools = loadedTools(request);
  const texts = [...textsOf(request.system), ...messageTexts(request)];
  return {
    chars: sum(texts, ({ length }) => length) + sum(tools, ({ chars }) => chars),
    tools: tools.map(({ name }) => name),
    model: asText(request.model),
  };
}
