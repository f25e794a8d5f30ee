import { presentName } from '../catalog/tools.ts';
import type { History } from '../evidence/history.ts';
import type { CallTotal } from '../gather/call-totals.ts';
import type { HookInProject } from '../gather/hook-projects.ts';
import { sum } from '../support/collections.ts';

export const MIN_RUNS = 3;
/** After this many chances with no failure, a hook has been mended. */
const MENDED_AFTER = 10;

/** The projects in which a hook mostly fails, and how often it does there. */
export interface Failing {
  projects: HookInProject[];
  failures: number;
  /** Its runs there. Those that left no record are counted from what should have set it off. */
  chances: number;
}

/**
 * A hook that succeeds silently leaves no record, so failures alone do not show how often it fails. They are set
 * against the calls, prompts or sessions that should have set it off, where those are known.
 * One project's broken copy is judged on its own.
 */
export function failureJudge(
  { shown }: History,
  calls: readonly CallTotal[],
  laterPrompts: ReadonlyMap<number, number>,
): (subjects: readonly string[], projects: readonly HookInProject[], isConditional: boolean) => Failing | null {
  const transcriptsIn = Map.groupBy(shown.transcripts, ({ project }) => project);
  const callsIn = Map.groupBy(calls, ({ transcriptId }) => transcriptId);

  return (subjects, projects, isConditional) => {
    const tools = new Set(subjects.map(presentName));
    function chancesSince({ event, project }: HookInProject, time: number): number {
      const peers = (transcriptsIn.get(project) ?? []).filter(({ startedAt }) => startedAt >= time);
      const sessions = peers.filter(({ kind }) => kind === 'session');
      if (event === 'UserPromptSubmit') return sum(sessions, ({ id }) => 1 + (laterPrompts.get(id) ?? 0));
      if (isConditional || !event.includes('ToolUse')) return sessions.length;
      const totals = peers.flatMap(({ id }) => callsIn.get(id) ?? []).filter(({ tool }) => tools.has(tool));
      return sum(totals, (total) => (event.endsWith('Failure') ? total.failures : total.calls - total.failures));
    }
    const judged = projects.map((row) => ({
      row,
      chances: isConditional ? row.runs : Math.max(row.runs, chancesSince(row, row.since)),
    }));
    const isMostly = (some: typeof judged): boolean => {
      const failures = sum(some, ({ row }) => row.failures);
      return failures >= MIN_RUNS && failures > sum(some, ({ chances }) => chances) / 2;
    };
    const failing = isMostly(judged) ? judged : judged.filter((one) => isMostly([one]));
    const lastFailedAt = Math.max(...failing.map(({ row }) => row.lastFailedAt ?? 0));
    if (failing.length === 0 || sum(failing, ({ row }) => chancesSince(row, lastFailedAt + 1)) >= MENDED_AFTER)
      return null;
    return {
      projects: failing.map(({ row }) => row).filter(({ failures }) => failures > 0),
      failures: sum(failing, ({ row }) => row.failures),
      chances: sum(failing, ({ chances }) => chances),
    };
  };
}
