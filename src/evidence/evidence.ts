import { type Loss, losses } from '../gather/losses.ts';
import { runWork } from '../gather/run-work.ts';
import { type Filter, openScope, type Scope } from '../gather/scope.ts';
import { uses } from '../gather/uses.ts';
import { type Installation, type Profile, profileFor, readInstallation } from '../setup/inventory.ts';
import type { Store } from '../store/database.ts';
import { type Forgotten, loadForgotten } from '../store/forget.ts';
import { memoize } from '../support/collections.ts';
import type { Scan } from '../transcript/find-files.ts';
import { type History, historyOf } from './history.ts';
import { Items } from './items.ts';
import { oddSessions } from './ordinary-sessions.ts';
import { judgeRuns, type Run } from './runs.ts';
import { byLoadout, type Transcript } from './transcript.ts';
import { loadTranscripts } from './transcripts.ts';
import { creditUses } from './uses.ts';

/** What the plan and every audit work from: the gathered history, joined to today's setup. */
export interface Evidence {
  scan: Scan;
  history: History;
  installations: Installation[];
  items: Items;
  runs: Run[];
  losses: Loss[];
  forgotten: Forgotten;
  installationOf: (transcript: Transcript) => Installation;
  profileOf: (transcript: Transcript) => Profile;
  /** False for a session, such as a script's, that says nothing about what is usually loaded. */
  isOrdinary: (transcript: Transcript) => boolean;
}

/** A query of `src/gather`, or something worked out from several, such as the plan. */
export type Gatherer<Result> = (inquiry: Inquiry) => Promise<Result>;

/** Evidence, with the means to gather more. What is asked for twice is worked out once. */
export interface Inquiry extends Evidence, Scope {
  gather: <Result>(gatherer: Gatherer<Result>) => Promise<Result>;
}

/** Call it, and its `gather`, within one read of the store. */
export async function openInquiry(
  store: Store,
  scan: Scan,
  filter: Filter,
  configDirs: [string, ...string[]],
): Promise<Inquiry> {
  const scope = await openScope(store, filter, configDirs, scan);
  const history = historyOf(await loadTranscripts(scope), filter);
  // Each project goes by the client version of its newest session.
  const versions = new Map(
    [...history.transcripts, ...history.sessions].flatMap(({ project, version }) =>
      project === null ? [] : [[project, version] as const],
    ),
  );
  const installations = configDirs.map((dir) => readInstallation(dir, versions));
  const installationOf = (transcript: Transcript): Installation =>
    installations.find(({ configDir }) => transcript.configDirs.includes(configDir)) ??
    (installations[0] as Installation);
  const profileOf = (transcript: Transcript): Profile => profileFor(installationOf(transcript), transcript.project);
  const items = new Items(installations, byLoadout(history.transcripts));
  creditUses(await uses(scope), history, items);
  const odd = new Set(
    installations.flatMap((own) => [
      ...oddSessions(
        history.sessions.filter((session) => installationOf(session) === own),
        items,
        profileOf,
      ),
    ]),
  );
  const inquiry: Inquiry = {
    ...scope,
    scan,
    history,
    installations,
    items,
    runs: judgeRuns(history, await runWork(scope), profileOf),
    losses: await losses(scope),
    forgotten: await loadForgotten(store.db),
    installationOf,
    profileOf,
    isOrdinary: (transcript) => !odd.has(transcript),
    gather: memoize((gatherer: Gatherer<unknown>) => gatherer(inquiry)) as Inquiry['gather'],
  };
  return inquiry;
}
