import { counted, duration, number, percent } from '../support/format.ts';
import type { Finding } from './audit.ts';
import { MIN_RUNS } from './hook-failures.ts';
import type { HookRow } from './hooks.ts';
import { type ProjectName, projectsInWords } from './project-name.ts';

const SLOW = { p50Ms: 1000, blockingMs: 60_000 };
/** For other events, what should have set a hook off is known only by the session. */
const COUNTABLE_EVENT = /ToolUse|^(?:Stop|SessionStart|SessionEnd)$/;
const EXIT_CODES: Partial<Record<number, string>> = {
  126: 'Exit code 126 means that the script is not executable.',
  127: 'Exit code 127 means that the shell did not find the program or script.',
};

const titleOf = ({ matcher, event }: HookRow): string =>
  `The ${matcher && event.includes('ToolUse') ? matcher : event} hook`;

/** The advice, with where to act on it and a run to look at. */
function remedy(
  hook: HookRow,
  advice: string,
  example: string,
  nameOf: ProjectName,
): Pick<Finding, 'advice' | 'locations'> {
  const { settingsFile, project, file, line, gone } = hook;
  const unknown = settingsFile
    ? ''
    : ` It is in no settings file that could be read; /hooks in ${project ? nameOf(project) : 'its project'} shows where it is set.`;
  return { advice: advice + unknown, locations: { 'Set in': { file: settingsFile }, [example]: { file, line, gone } } };
}

function failingFinding(
  hook: HookRow,
  { failures, chances }: NonNullable<HookRow['failing']>,
  nameOf: ProjectName,
): Finding {
  const { event, label, exitCode, timeouts, alwaysFails } = hook;
  const isCountable = COUNTABLE_EVENT.test(event) && !hook.isConditional;
  const how = exitCode ? `exit ${exitCode}` : timeouts > 0 ? 'timed out' : 'exit code not recorded';
  const often = alwaysFails ? 'every time' : `${percent(failures / chances)} of the time`;
  return {
    title: `${titleOf(hook)} ${isCountable ? `fails ${often}` : 'keeps failing'}`,
    evidence: `${event}: ${label} in ${projectsInWords(hook.projects, nameOf)}; ${how}`,
    unit: 'faults',
    value: failures,
    impact: isCountable ? `${number(failures)} of ${counted(chances, 'run')}` : counted(failures, 'failed run'),
    ...remedy(
      hook,
      `${EXIT_CODES[exitCode ?? 0] ?? 'Run its command by hand to see why.'} Mend or remove the hook: when it fails, what it is meant to guard or do does not happen.`,
      'A failed run',
      nameOf,
    ),
  };
}

export function hookFindings(hook: HookRow, nameOf: ProjectName): Finding[] {
  const { state, failing, label, runs, p50Ms, blockingMs } = hook;
  if (state !== 'active') return [];
  if (failing) return [failingFinding(hook, failing, nameOf)];
  if (runs < MIN_RUNS || p50Ms === null || p50Ms < SLOW.p50Ms || blockingMs === null || blockingMs < SLOW.blockingMs)
    return [];
  return [
    {
      title: `${titleOf(hook)} is slow`,
      evidence: `“${label}” takes ${duration(p50Ms)} at the median of ${counted(runs, 'run')}, in ${projectsInWords(hook.projects, nameOf)}`,
      unit: 'ms',
      value: blockingMs,
      impact: `${duration(blockingMs)} of waiting`,
      ...remedy(
        hook,
        `Make it faster${hook.event.includes('ToolUse') ? ', or narrow its matcher' : ''}. Unless it is a guard or a check, you can set "async": true on it: Claude then does not wait for it, and it can no longer stop anything.`,
        'A run',
        nameOf,
      ),
    },
  ];
}
