import path from 'node:path';
import type { Evidence } from '../../evidence/evidence.ts';
import { isFresh, type Transcript } from '../../evidence/transcript.ts';
import { makePlan } from '../../plan/plan.ts';
import { type Verification, verify } from '../../probe/verify.ts';
import { existsHere, projectOf } from '../../setup/project-root.ts';
import { UserError } from '../../support/errors.ts';
import { number, percent } from '../../support/format.ts';
import type { Options } from '../options.ts';
import { columns, notice, print, printJson } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { refuseDemoAndRedact } from '../workspace.ts';

/** The newest fresh session of the project that was named, else of the current folder, else of any that is here. */
function sampleOf({ history }: Evidence): Transcript & { project: string } {
  const fresh = history.sessions.filter(
    (session): session is Transcript & { project: string } => isFresh(session) && existsHere(session.project ?? ''),
  );
  const named = history.filter.project;
  const sample =
    fresh.findLast(({ project }) => project === (named ?? projectOf(process.cwd()))) ??
    (named === null ? fresh.at(-1) : undefined);
  if (!sample)
    throw new UserError(
      `verify needs a project whose folder is on this machine and that has a fresh session${named === null ? '' : `, which ${named} is not`}. Name one with --project.`,
    );
  return sample;
}

function describe({
  project,
  beforeChars,
  afterChars,
  predictedChars,
  measuredChars,
  actions,
}: Verification): string[] {
  const rows = actions.map((action) => [
    action.id,
    number(action.predictedChars),
    action.measuredChars === null ? 'not measurable' : number(action.measuredChars),
  ]);
  const table = columns(
    [
      ['Characters saved', 'Predicted', 'Measured'],
      ...rows,
      ['All together', number(predictedChars), number(measuredChars)],
    ],
    [1, 2],
  );
  return [
    ...(actions.length > 0 ? table : ['The plan has no startup action for this project.']),
    '',
    `First request in ${project}: ${number(beforeChars)} characters now, ${number(afterChars)} with the plan (${percent(measuredChars / beforeChars)} less).`,
    ...(actions.some(({ measurable }) => !measurable)
      ? ['A headless run lacks the tools that are not measurable, so the totals leave them out.']
      : []),
  ];
}

export async function verifyCommand(options: Options & { claude: string }): Promise<void> {
  refuseDemoAndRedact('verify', options);
  const [evidence, plan] = await withHistory(options, ({ examine }) =>
    examine(async (found) => [found, await makePlan(found)] as const),
  );
  const sample = sampleOf(evidence);
  const verification = await verify(evidence, plan, sample, {
    // The client is started in the project's folder, where a relative path would mean something else.
    program: path.basename(options.claude) === options.claude ? options.claude : path.resolve(options.claude),
    onStart: (runs) =>
      notice(
        `This starts claude up to ${runs} times in ${sample.project}, and with it your MCP servers. Requests go to a stub on this machine; no hook runs and no tokens are spent.`,
      ),
  });
  if (options.json) printJson(verification);
  else print(...describe(verification));
}
