import type { Evidence } from '../evidence/evidence.ts';
import { isFresh, type Transcript } from '../evidence/transcript.ts';
import { followUps } from '../plan/follow-up.ts';
import { settingOf } from '../plan/removal/follow-up.ts';
import { count, ranked, sum } from '../support/collections.ts';
import { counted, iso, list, number } from '../support/format.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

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
    ({ action: { id, decision, kind, target, project }, appliedAt, ...outcome }) => ({
      id,
      decision: decision ?? id,
      kind,
      target,
      project,
      appliedAt: iso(appliedAt),
      ...outcome,
    }),
  );
  return { followUp, clientUpdate: clientUpdate(evidence) };
}

type Data = DataOf<typeof run>;

function findings({ followUp }: Data): Finding[] {
  const idle = followUp.filter(({ verdict }) => verdict === 'no effect');
  const missed = followUp.filter(({ attempts, verdict }) => attempts > 0 && verdict !== 'hurt');
  return [
    ...missed.map(
      ({ target, id, attempts }): Finding => ({
        title: `Something tried to use ${target}`,
        evidence: `after ${id} switched it off`,
        unit: 'faults',
        fault: 'missed-since-removal',
        value: attempts,
        impact: counted(attempts, 'attempt'),
        advice: `If you need it, run cc-tool-audit undo or take the setting out, then cc-tool-audit keep ${id}.`,
      }),
    ),
    ...idle.slice(0, 1).map(
      (): Finding => ({
        title: 'An applied change had no effect',
        evidence: list(idle.map(({ id }) => id)),
        unit: 'faults',
        fault: 'no-effect',
        value: idle.length,
        impact: counted(idle.length, 'action'),
        advice:
          'The setting may have been taken out, overridden by a stronger file, or be in a file that the client ignores.',
      }),
    ),
  ];
}

export const followUp: Audit<Data> = {
  id: 'follow-up',
  question: 'What has changed?',
  gathers,
  run,
  answer({ followUp: rows, clientUpdate: update }) {
    const verdicts = Object.entries({
      worked: 'worked',
      'no effect': 'had no effect',
      'too early': 'cannot be judged until there are new sessions',
    })
      .map(([verdict, words]) => [count(rows, (row) => row.verdict === verdict), words] as const)
      .flatMap(([actions, words]) => (actions > 0 ? `${number(actions)} ${words}` : []));
    const sentences = [
      rows.length > 0 && `Of ${counted(rows.length, 'applied action')}, ${list(verdicts)}.`,
      update &&
        `Client ${update.version} added ${counted(
          sum(update.added, ({ addedChars }) => addedChars),
          'character',
        )} to the first request.`,
    ];
    return (
      sentences.filter(Boolean).join(' ') ||
      'Nothing has been applied yet, and no client update has added to the first request.'
    );
  },
  findings,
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
    clientUpdate: table({
      caption: 'Added by the last client update',
      empty: 'No client update has added to the first request.',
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
