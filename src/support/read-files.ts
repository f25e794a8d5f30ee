import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isMissing } from './errors.ts';
import { asObject, type JsonObject, parseJson } from './json.ts';

const utf8 = new TextDecoder();

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** Undefined if there is no such file. The byte order mark is dropped, as the client drops it. */
export function readText(path: string): string | undefined {
  try {
    // Most files that are asked for are not there, and an exception costs more than a look.
    return statSync(path, { throwIfNoEntry: false }) && utf8.decode(readFileSync(path));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** For files that the client also does without when it cannot read them. */
export function readTextOrNothing(path: string): string | undefined {
  try {
    return readText(path);
  } catch {
    return undefined;
  }
}

export function readJsonOrNothing(path: string): JsonObject {
  return asObject(parseJson(readTextOrNothing(path) ?? ''));
}

export function namesIn(folder: string): string[] {
  try {
    return isFolder(folder) ? readdirSync(folder).sort() : [];
  } catch {
    return [];
  }
}
