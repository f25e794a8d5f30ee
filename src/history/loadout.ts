import { BUILT_IN_TOOLS, tableSchemaSizes } from '../catalog/tools.ts';
import type { Part, PartKind } from '../transcript/facts.ts';

/** What a conversation had loaded. Conversations that started alike share one. */
export interface Loadout {
  parts: readonly Part[];
  /** Where its tool schemas are known from. Null if they are not known. */
  schemas: 'recorded' | 'table' | null;
  kinds: ReadonlySet<PartKind>;
}

export function isHeadless(entrypoint: string | null): boolean {
  return entrypoint?.startsWith('sdk') ?? false;
}

/** Adds the schemas of a session whose client records none, from the table for its version. */
export function loadoutOf(
  recorded: readonly Part[],
  session: { version: string | null; entrypoint: string | null } | null,
): Loadout {
  const hasSchemas = recorded.some(([kind]) => kind === 'tool');
  const deferred = new Set(recorded.filter(([kind]) => kind === 'deferred').map(([, name]) => name));
  const table = hasSchemas || !session ? undefined : tableSchemaSizes(session.version);
  const isLoaded = (tool: string): boolean =>
    !deferred.has(tool) &&
    (tool !== 'ToolSearch' || deferred.size > 0) &&
    !(BUILT_IN_TOOLS.get(tool)?.terminalOnly && isHeadless(session?.entrypoint ?? null));
  const parts = [
    ...recorded,
    ...(table ?? []).filter(([tool]) => isLoaded(tool)).map(([tool, chars]): Part => ['tool', tool, chars, 0]),
  ];
  return {
    parts,
    schemas: hasSchemas ? 'recorded' : table ? 'table' : null,
    kinds: new Set(parts.map(([kind]) => kind)),
  };
}
