import type { Evidence } from '../evidence/evidence.ts';
import { isFresh, type Transcript } from '../evidence/transcript.ts';
import { followUps } from '../plan/follow-up.ts';
import { settingOf } from '../plan/removal/follow-up.ts';
import { count, maxBy, ranked, sum } from '../support/collections.ts';
import { counted, iso, list, number, percent } from '../support/format.ts';
import { appliedChanges, appliedFindings, NOT_YET_SEEN, type Standing } from './applied-changes.ts';
import { type Audit, type DataOf, type Gathered, table } from './audit.ts';

/** A part that a client update grew by less than this is not worth a line. */
const NOTABLE_GROWTH_CHARS = 200;

/** What is built in and grew between the newest client version and the one before it, in like sessions. */
function clientUpdate({ history, items, isOrdinary }: Evidence) {
  const sessions = history.sessions.filter(
    (session) => isFresh(session) && isOrdinary(session) && session.loadout.schemas === 'recorded',
  );
  const likeness = (session: Transcript): string => `${settingOf(session)} ${session.entrypoint}`;
  const to = sessions.at(-1)?.version;
  const previous = new Map(
    sessions.filter(({ version }) => version !== to).map((session) => [likeness(session), session]),
  );
  const after = sessions.findLast((session) => session.version === to && previous.has(likeness(session)));
  const before = after && previous.get(likeness(after));
  if (!after || !before) return null;
  const sizes = new Map(before.loadout.parts.map(({ kind, name, chars }) => [`${kind} ${name}`, chars]));
  const added = after.loadout.parts
    .filter((part) => part.kind === 'system' || items.ofPart(part)?.owner === 'built-in')
    .map(({ kind, name, chars }) => ({
      kind,
      name,
      isNew: !sizes.has(`${kind} ${name}`),
      addedChars: chars - (sizes.get(`${kind} ${name}`) ?? 0),
    }))
    .filter(({ isNew, addedChars }) => isNew || addedChars >= NOTABLE_GROWTH_CHARS);
  return added.length > 0
    ? {
        fromVersion: before.version,
        version: after.version,
        added: ranked(
          added,
          ({ addedChars }) => addedChars,
          ({ name }) => name,
        ),
      }
    : null;
}

const gathers = { followUps };

function run(gathered: Gathered<typeof gathers>, evidence: Evidence) {
  const followUp = gathered.followUps.map(
    ({ action: { id, decision, kind, target, project, savedTokens, savedShare }, appliedAt, ...outcome }) => ({
      id,
      decision: decision ?? id,
      kind,
      target,
      project,
      appliedAt: iso(appliedAt),
      predictedTokens: savedTokens,
      // An action from format 1 has no share.
      predictedShare: savedShare ?? null,
      ...outcome,
    }),
  );
  return { followUp, clientUpdate: clientUpdate(evidence) };
}

type Data = DataOf<typeof run>;

export type FollowUpRow = Data['followUp'][number];

function appliedSentence(rows: readonly FollowUpRow[]): string {
  const changes = appliedChanges(rows);
  if (changes.every(({ standing }) => standing === 'unseen')) {
    const largest = maxBy(
      changes.filter(({ project }) => project === null),
      ({ predictedShare }) => predictedShare ?? 0,
    );
    const prediction = largest?.predictedShare
      ? `; ${changes.length > 1 ? `${largest.id} alone` : 'it'} should take ${percent(largest.predictedShare)} off the spend`
      : '';
    return `${NOT_YET_SEEN}: ${counted(changes.length, 'change')}${prediction}.`;
  }
  const WORDS: Record<Standing, string> = {
    hurt: 'hurt',
    worked: 'worked',
    'no effect': 'had no effect',
    'too early': 'cannot be judged from the sessions since',
    unseen: 'had no session since',
  };
  const counts = Object.entries(WORDS).flatMap(([wanted, words]) => {
    const found = count(changes, ({ standing }) => standing === wanted);
    return found > 0 ? `${number(found)} ${words}` : [];
  });
  return `Of ${counted(changes.length, 'applied action')}, ${list(counts, 5)}.`;
}

export const followUp: Audit<Data> = {
  id: 'follow-up',
  question: 'What has changed?',
  isUnfiltered: true,
  gathers,
  run,
  answer({ followUp: rows, clientUpdate: update }) {
    const sentences = [
      rows.length > 0 && appliedSentence(rows),
      update &&
        `Client ${update.version} added ${counted(
          sum(update.added, ({ addedChars }) => addedChars),
          'character',
        )} to the first request.`,
    ];
    return (
      sentences.filter(Boolean).join(' ') ||
      'Nothing has been applied yet, and no client update is known to have added to the first request.'
    );
  },
  findings: (data) => appliedFindings(data.followUp),
  tables: {
    followUp: table({
      caption: 'Applied actions',
      empty: 'Nothing has been applied.',
      rows: (data: Data) => data.followUp,
      columns: {
        id: ['Action', 'text'],
        appliedAt: ['Applied', 'date'],
        verdict: ['Result', 'text'],
        beforeTokens: ['First request before', 'number'],
        afterTokens: ['After all changes', 'number'],
        attempts: ['Uses since', 'number'],
      },
    }),
    appliedChanges: table({
      caption: 'Applied changes',
      empty: 'Nothing has been applied.',
      rows: (data: Data) => appliedChanges(data.followUp),
      columns: {
        id: ['Change', 'text'],
        appliedAt: ['Applied', 'date'],
        result: ['Result', 'text'],
        predictedTokens: ['Predicted saving, tokens', 'number'],
        beforeTokens: ['First request before', 'number'],
        afterTokens: ['After', 'number'],
        attempts: ['Uses since', 'number'],
      },
    }),
    appliedSpend: table({
      caption: 'List price of 100 requests, in the conversations that each reaches',
      empty: 'Nothing has been applied.',
      rows: (data: Data) => appliedChanges(data.followUp),
      columns: {
        id: ['Change', 'text'],
        usdBefore: ['Before', 'usd'],
        usdPredicted: ['Predicted for it alone', 'usd'],
        usdAfter: ['Since, with all changes', 'usd'],
      },
    }),
    clientUpdate: table({
      caption: 'Added by the last client update',
      empty: 'No client update is known to have added to the first request.',
      rows: (data: Data) => data.clientUpdate?.added ?? [],
      columns: {
        name: ['Part', 'text'],
        kind: ['Kind', 'text'],
        isNew: ['New', 'flag'],
        addedChars: ['Chars added', 'number'],
      },
    }),
  },
};
