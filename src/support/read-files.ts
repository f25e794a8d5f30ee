import { readdirSync, readFileSync, statSync } from 'node:fs';
import { isMissing } from './errors.ts';
import { asObject, type JsonObject, parseJson } from './json.ts';

/** The client also reads what Windows PowerShell writes: UTF-16 with a byte order mark. */
function decode(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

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
    return statSync(path, { throwIfNoEntry: false }) && decode(readFileSync(path));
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
