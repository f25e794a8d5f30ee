import { compareVersions } from '../catalog/client.ts';
import type { Profile } from '../setup/inventory.ts';
import { count, memoize } from '../support/collections.ts';
import type { Item, Items } from './items.ts';
import { isSwitchedOff } from './switched-off.ts';
import { isHeadless, type Loadout, type Transcript } from './transcript.ts';

/* Flags such as --bare, --tools and --strict-mcp-config shrink one session's startup, and no row names them. */

const CORE_TOOLS = ['Agent', 'Edit', 'Read', 'Skill', 'Write'];
const CONFIGURED = new Set(['user', 'project', 'plugin', 'managed']);

/**
 * The sessions that say nothing about what is usually loaded. One kind lacks tools that every plain session has. The other
 * has an older client than the session before it, or lacks something that it had and that no setting explains, and is
 * believed once the next one agrees.
 */
export function oddSessions(
  sessions: readonly Transcript[],
  items: Items,
  profileOf: (session: Transcript) => Profile,
): Set<Transcript> {
  const recording = sessions.filter(({ loadout }) => loadout.schemas === 'recorded');
  const hasIt =
    (item: Item) =>
    ({ loadout }: Transcript): boolean =>
      item.loadouts.has(loadout);
  const core = CORE_TOOLS.map((name) => items.get('tool', name)).filter(
    (item) => count(recording, hasIt(item)) >= Math.min(2, recording.length / 2),
  );
  const itemsIn = memoize(({ parts }: Loadout) => parts.flatMap((part) => items.ofPart(part) ?? []));
  const lost = memoize((before: Loadout) =>
    memoize((now: Loadout) => itemsIn(before).filter(({ loadouts }) => !loadouts.has(now))),
  );
  const isOn = (item: Item, session: Transcript): boolean => !isSwitchedOff(item, profileOf(session));

  function hasFewTools(session: Transcript): boolean {
    return session.loadout.schemas === 'recorded' && core.some((item) => !hasIt(item)(session) && isOn(item, session));
  }

  function dropsSomething(session: Transcript, before: Transcript): boolean {
    // The client's own tools come and go with its version, and a person's session is taken at its word on them.
    const mayBeScript = isHeadless(session) && session.version === before.version;
    const isExpected = ({ owner }: Item): boolean =>
      owner === 'built-in' ? mayBeScript : CONFIGURED.has(owner) && session.project === before.project;
    return lost(before.loadout)(session.loadout).some((item) => isExpected(item) && isOn(item, session));
  }

  /** A script may bring a client of its own, and an older client may record less. */
  function stepsBack(session: Transcript, before: Transcript): boolean {
    const isOlder = compareVersions(session.version ?? '', before.version ?? '') < 0;
    return isOlder && (isHeadless(session) || session.loadout.schemas !== before.loadout.schemas);
  }

  const odd = new Set<Transcript>();
  const lastIn = new Map<string | null, Transcript>();
  let last: Transcript | undefined;
  for (const session of sessions) {
    if (hasFewTools(session)) {
      odd.add(session);
      continue;
    }
    const before = lastIn.get(session.project) ?? last;
    if ((last && stepsBack(session, last)) || (before && dropsSomething(session, before))) odd.add(session);
    lastIn.set(session.project, session);
    last = session;
  }
  return odd;
}
