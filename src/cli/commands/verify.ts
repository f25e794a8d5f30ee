import { isStartupAction } from '../../plan/kinds/index.ts';
import { makePlan } from '../../plan/plan.ts';
import { requireClient } from '../../probe/client.ts';
import type { Verified } from '../../probe/verified.ts';
import { verify } from '../../probe/verify.ts';
import type { Verification } from '../../probe/verify-startup.ts';
import { list, number, percent } from '../../support/format.ts';
import { caveatsOf, chooseProposals, hintOn } from '../choose.ts';
import type { Options } from '../options.ts';
import { columns, notice, print, printJson } from '../terminal.ts';
import { withHistory } from '../with-history.ts';
import { refuseDemoAndRedact } from '../workspace.ts';

function changeIn(before: number, after: number): string {
  const share = `${percent(Math.abs(1 - after / before))} ${after > before ? 'more' : 'less'}`;
  return `${number(before)} characters now, ${number(after)} with the change (${share})`;
}

function describeStartup({ actions, ...total }: Verification): string[] {
  const startup = actions.filter(isStartupAction);
  const cell = (chars: number | null, otherwise = ''): string => (chars === null ? otherwise : number(chars));
  const rows = [
    ['Characters saved', 'Predicted', 'Measured'],
    ...startup.map((one) => [one.id, cell(one.predictedChars), cell(one.measuredChars, 'not measurable')]),
    ['All together', number(total.predictedChars), number(total.measuredChars)],
  ];
  const first = `First request in ${total.project}: ${changeIn(total.beforeChars, total.afterChars)}.`;
  if (startup.length > 0) return [...columns(rows, [1, 2]), '', first];
  const now = `First request in ${total.project}: ${number(total.beforeChars)} characters.`;
  return actions.length > 0 ? [] : ['The plan has no startup action for this project.', now];
}

function describeOther(one: Verified): string[] {
  const { id, kind, reason, predictedChars, isLowerBound, measuredChars, subagent, compaction } = one;
  if (reason) return [`${id} is not measurable: ${reason}.`];
  if (isStartupAction({ kind })) return [];
  const lines = [id];
  if (measuredChars !== null)
    lines.push(
      `  Saves ${number(measuredChars)} characters a request${predictedChars === null ? '' : `; ${isLowerBound ? 'at least ' : ''}${number(predictedChars)} were predicted`}.`,
    );
  if (subagent) {
    const { type, project, chars, model, tools } = subagent;
    if (measuredChars === null)
      lines.push(`  ${type} runs on ${model.before} now, and on ${model.after} with the change.`);
    else
      lines.push(
        `  Second request of ${type} in ${project}: ${changeIn(chars.before, chars.after)}.`,
        `  It still loads ${list(tools, 20)}.`,
      );
  }
  if (compaction) {
    const { before, after, predicted, triedUpTo } = compaction;
    const when = (size: number | null): string =>
      size === null ? `has not compacted by ${number(triedUpTo)} tokens` : `compacts at ${number(size)} tokens`;
    lines.push(
      `  With the change the client ${when(after)}; ${number(predicted)} was predicted. Now it ${when(before)}.`,
    );
  }
  return lines;
}

export async function verifyCommand(ids: string[], options: Options & { claude?: string }): Promise<void> {
  refuseDemoAndRedact('verify', options);
  const [evidence, plan] = await withHistory(options, ({ examine }) =>
    examine(async (found) => [found, await makePlan(found)] as const),
  );
  const chosen = chooseProposals(plan, ids);
  notice(...caveatsOf(chosen));
  const verification = await verify(evidence, chosen, {
    program: requireClient(options.claude),
    isNamed: ids.length > 0,
    onStart: (runs) =>
      notice(
        `This starts claude up to ${runs} times, and with it the MCP servers that you have approved. Requests go to a stub on this machine; no hook runs and no tokens are spent.`,
      ),
  });
  if (options.json) return printJson(verification);
  const hint = ids.length > 0 ? [] : hintOn(plan, 'measured');
  print(...describeStartup(verification), ...verification.actions.flatMap(describeOther), ...hint);
}
