import { findNodeAtLocation, type JSONPath, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { isObject, type JsonObject, parseJson } from '../support/json.ts';
import { invalidValues } from './settings-schema.ts';

/** Why the client ignores a settings file. It never quotes the file, which may hold secrets. */
export interface SettingsProblem {
  line: number;
  reason: string;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function syntaxProblem(text: string): SettingsProblem {
  if (text.includes('\0')) return { line: 1, reason: 'it is not saved as UTF-8' };
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return { line: 1, reason: 'it is not a JSON object' };
  const code = printParseErrorCode(first.error);
  const before = text.slice(0, first.offset).trimEnd();
  if (before.endsWith(',') && /[\]}]/.test(text.charAt(first.offset)))
    return { line: lineAt(text, before.length), reason: 'it has a trailing comma' };
  const words = code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return {
    line: lineAt(text, first.offset),
    reason: code === 'InvalidCommentToken' ? 'it has a comment' : `it is not valid JSON (${words})`,
  };
}

/** The line of a value in a JSON text. */
export function lineOf(text: string, path: JSONPath): number {
  const tree = parseTree(text);
  return lineAt(text, (tree && findNodeAtLocation(tree, path)?.offset) ?? 0);
}

/** Reads settings as a client does: all of them, or none. */
export function parseSettings(
  text: string,
  version: string | null = null,
): { values: JsonObject; problem: SettingsProblem | null } {
  if (text.trim() === '') return { values: {}, problem: null };
  const values = parseJson(text);
  if (!isObject(values)) return { values: {}, problem: syntaxProblem(text) };
  const [invalid] = invalidValues(values, version);
  if (!invalid) return { values, problem: null };
  return {
    values: {},
    problem: { line: lineOf(text, invalid.path), reason: `the value of ${invalid.key} is not valid` },
  };
}
