import type { IngestSummary } from '../ingest/ingest.ts';
import { type Installation, type Profile, profileFor } from '../setup/inventory.ts';
import { type Database, parameter, type Store } from '../store/database.ts';
import { type Forgotten, loadForgotten } from '../store/forget.ts';
import { type Loss, loadLosses } from '../store/losses.ts';
import { memoize } from '../support/collections.ts';
import { type History, loadHistory } from './history.ts';
import { type Item, Items } from './items.ts';
import type { Filter } from './period.ts';
import { isSwitchedOff, type Presence, presenceOf } from './presence.ts';
import { judgeRuns, type Run } from './runs.ts';
import { byLoadout, type Transcript } from './transcript.ts';
import { addUses } from './uses.ts';

/** Everything that audits and advice work from: the stored history, joined to today's setup. */
export interface Evidence {
  db: Database;
  scan: IngestSummary;
  history: History;
  installations: Installation[];
  items: Items;
  runs: Run[];
  losses: Loss[];
  forgotten: Forgotten;
  pathOf: (fileId: number) => string | null;
  installationOf: (transcript: Transcript) => Installation;
  profileOf: (transcript: Transcript) => Profile;
  presence: (item: Item, sessions: readonly Transcript[]) => { presence: Presence; session?: Transcript };
}

export async function gatherEvidence(
  store: Store,
  scan: IngestSummary,
  filter: Filter,
  readSetup: (projects: Map<string, string | null>) => [Installation, ...Installation[]],
): Promise<Evidence> {
  const { db } = store;
  const history = await loadHistory(store, filter);
  const installations = readSetup(
    new Map(
      [...history.transcripts, ...history.sessions].flatMap(({ project, version }) =>
        project === null ? [] : [[project, version] as const],
      ),
    ),
  );
  const installationOf = ({ configDirs }: Transcript): Installation =>
    installations.find(({ configDir }) => configDirs.includes(configDir)) ?? installations[0];
  const profileOf = (transcript: Transcript): Profile => profileFor(installationOf(transcript), transcript.project);
  // Sessions that started alike in one project say the same about what is loaded, so the newest speaks for them.
  const newestOfEachStart = memoize((sessions: readonly Transcript[]) => {
    const newest = [...byLoadout(sessions).values()].flatMap((alike) => [
      ...new Map(alike.map((session) => [session.project, session])).values(),
    ]);
    const speakers = new Set(newest);
    return sessions.filter((session) => speakers.has(session));
  });
  const items = new Items(installations, byLoadout(history.transcripts));
  const findPath = store.prepare(db.selectFrom('files').select('path').where('id', '=', parameter<number>()));
  await addUses(db, history, items);
  return {
    db,
    scan,
    history,
    installations,
    items,
    losses: await loadLosses(db),
    forgotten: await loadForgotten(db),
    runs: judgeRuns(history, profileOf),
    pathOf: (fileId) => findPath.get(fileId)?.path ?? null,
    installationOf,
    profileOf,
    presence(item, sessions) {
      const isOffIn = memoize((profile: Profile) => isSwitchedOff(item, profile));
      return presenceOf(item, newestOfEachStart(sessions), (session) => isOffIn(profileOf(session)));
    },
  };
}
