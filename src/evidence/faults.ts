import type { Fault } from '../setup/faults/fault.ts';
import { findFaults } from '../setup/faults/index.ts';
import type { Seen } from '../setup/faults/switches.ts';
import { allProfiles, type Installation } from '../setup/inventory.ts';
import { memoize } from '../support/collections.ts';
import type { Evidence } from './evidence.ts';

function seenIn({ history, items, isOrdinary }: Evidence): Seen {
  const loadout = history.sessions.findLast(isOrdinary)?.loadout;
  return {
    isPluginSkill: (name) => items.find('skill', name)?.owner === 'plugin',
    sendsInstructions: (server) =>
      loadout?.parts.some(
        (part) => part.kind === 'mcp-instructions' && items.ofPart(part) === items.find('server', server),
      ) ?? false,
    defersTools: loadout?.kinds.has('deferred') ?? false,
  };
}

/** The faults in each config folder's setup, with those that only transcripts can show. */
export const configFaults: (evidence: Evidence) => ReadonlyMap<Installation, Fault[]> = memoize(
  (evidence: Evidence) =>
    new Map(evidence.installations.map((own) => [own, findFaults(own, allProfiles(own), seenIn(evidence))])),
);
