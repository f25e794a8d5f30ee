import type { Finding } from '../../audits/audit.ts';
import { type ProjectName, projectNamesIn } from '../../audits/project-name.ts';
import type { AuditResult } from '../../audits/result.ts';
import { fixSetting } from '../../plan/kinds/fix-setting.ts';
import { memoize, unique } from '../../support/collections.ts';
import { capitalised, counted, list, usd } from '../../support/format.ts';
import { type Grid, gridOf } from '../grid.ts';

type Decision = AuditResult['decisions'][number];

const decisionsById = memoize(({ decisions }: AuditResult) => Map.groupBy(decisions, ({ id }) => id));

function savingOf({ savedChars, savedUsd, savedUsdWithHaiku, kind, basis }: Decision): string {
  const savings = [
    savedChars && `${counted(savedChars, 'character')} a ${kind.startsWith('limit-') ? 'subagent request' : 'request'}`,
    savedUsd && `${usd(savedUsd)} over the period at list price`,
  ].flatMap((saving) => saving || []);
  const withHaiku = savedUsdWithHaiku === null ? '' : `, or ${usd(savedUsdWithHaiku)} with Haiku (--model haiku)`;
  return savings.length > 0 ? `Saves ${list(savings)}${withHaiku}${basis === 'modelled' ? '; modelled' : ''}.` : '';
}

/** Its evidence is that of the project where it saves most, and is left out where the finding has `told` it. */
function describe(decision: Decision, told: string, nameOf: ProjectName): string {
  const { kind, evidence, projects, tools, savedUsdByUpdate } = decision;
  const [first, ...others] = projects ?? [];
  const sentences = [
    // A mend's evidence repeats its finding, and opens with a key that must keep its case.
    evidence !== told && kind !== fixSetting.name && `${capitalised(evidence)}.`,
    first &&
      others.length > 0 &&
      `It is for ${counted(others.length + 1, 'project')}; the counts of sessions and characters are those of ${nameOf(first)}.`,
    tools && `It keeps ${list(tools, tools.length)}.`,
    savingOf(decision),
    savedUsdByUpdate && `Updating the client would by itself have saved ${usd(savedUsdByUpdate)}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function windowsGrid(rows: NonNullable<Decision['windows']>): Grid {
  return gridOf(
    {
      caption: 'Each window against today’s settings and client, modelled',
      columns: {
        window: ['Window', 'number'],
        savedUsd: ['Saves', 'usd'],
        addedCompactions: ['Added compactions', 'number'],
      },
    },
    { name: 'compactWindows', rows },
    String,
  );
}

/** The ticks of a finding, and what they lose. */
export function decisionsOf(
  result: AuditResult,
  { actions = [], evidence }: Finding,
): { lines: { id: string; text: string }[]; losses: string[]; windows: Grid | undefined } {
  const decisions = actions.flatMap((id) => decisionsById(result).get(id) ?? []);
  const windows = decisions[0]?.windows;
  return {
    lines: decisions.map((decision) => ({
      id: decision.id,
      text: describe(decision, evidence, projectNamesIn(result)),
    })),
    losses: unique(decisions.map(({ loses }) => loses)),
    windows: windows && windowsGrid(windows),
  };
}
