import type { Inquiry } from '../evidence/evidence.ts';
import type { Transcript } from '../evidence/transcript.ts';
import { appliedActions } from '../store/decisions.ts';
import { count, memoize } from '../support/collections.ts';
import { realPathOf } from '../support/write-whole.ts';
import { type Action, identityOf } from './action.ts';
import type { Applied } from './action-kind.ts';
import { kindOf } from './kinds/index.ts';
import type { Outcome } from './outcome.ts';
import { type SpendChange, spendChange } from './spend-change.ts';

export interface AppliedAction {
  appliedAt: number;
  action: Action;
}

export type FollowUp = AppliedAction & Outcome & SpendChange & { sessionsSince: number };

const sessionsIn = memoize((transcripts: Transcript[]) => count(transcripts, ({ kind }) => kind === 'session'));

/** Judges each applied action by the conversations that began after it, newest action first. */
export async function followUps(evidence: Inquiry): Promise<FollowUp[]> {
  const { history, profileOf } = evidence;
  const applied = await appliedActions<Action>(evidence.db);
  const sessionStarts = new Map(history.sessions.map(({ session, startedAt }) => [session, startedAt]));
  const real = memoize(realPathOf);
  const inFolder = memoize((configDir: string) => {
    const all = history.transcripts.filter(({ configDirs }) => configDirs.some((dir) => real(dir) === configDir));
    return { all, byFile: Map.groupBy(all, (transcript) => profileOf(transcript).file) };
  });
  const split = memoize((reached: Transcript[]) =>
    memoize((appliedAt: number): Omit<Applied, 'action'> => {
      // A session that was already open had read the old settings.
      const after = new Set(
        reached.filter(({ session, startedAt }) => (sessionStarts.get(session) ?? startedAt) > appliedAt),
      );
      return { before: reached.filter((one) => !after.has(one)), after: [...after], isAfter: (one) => after.has(one) };
    }),
  );

  const latest = [...new Map(applied.map((entry) => [identityOf(entry.action), entry])).values()];
  const results: FollowUp[] = [];
  for (const { appliedAt, action } of latest.reverse()) {
    const { all, byFile } = inFolder(real(action.configDir));
    // An agent's file, or a project's shared settings, is no project's own file.
    const inProject = byFile.get(real(action.file)) ?? (kindOf(action).isStartup ? [] : all);
    const reached = action.project === null ? all : inProject;
    const own = { action, ...split(reached)(appliedAt) };
    results.push({
      appliedAt,
      action,
      sessionsSince: sessionsIn(own.after),
      ...(await kindOf(action).followUp(own, evidence)),
      ...spendChange(own),
    });
  }
  return results;
}
