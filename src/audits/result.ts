import type { Inquiry } from '../evidence/evidence.ts';
import type { Action } from '../plan/action.ts';
import { settingsOf } from '../plan/edits.ts';
import { editOf } from '../plan/kinds/index.ts';
import type { Edit } from '../setup/edit.ts';
import { type Audit, type DataOf, type Finding, type Table, table } from './audit.ts';
import { AUDITS } from './index.ts';
import { projectNamesIn } from './project-name.ts';
import { compareFindings, shareOf } from './ranking.ts';
import { verdictLines } from './verdict.ts';

type AllOf<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** What all audits found, side by side. */
export type AuditData = AllOf<DataOf<(typeof AUDITS)[number]['run']>>;

export type AuditResult = Omit<AuditData, 'actions'> & {
  schemaVersion: 1;
  demo: boolean;
  redacted: boolean;
  verdict: string;
  findings: (Finding & { section: string; share: number | null })[];
  answers: Record<string, string>;
  /** Each with what to merge into its file. */
  actions: (Action & { edit: Edit; settings: Record<string, unknown> })[];
};

/** Each audit reads only its own keys of the whole. */
export const ALL_AUDITS = AUDITS as readonly unknown[] as readonly Audit<AuditData>[];

function findingsOf(data: AuditData): AuditResult['findings'] {
  return ALL_AUDITS.flatMap((audit) =>
    (audit.findings?.(data, projectNamesIn(data)) ?? []).map((finding) => ({
      ...finding,
      section: audit.id,
      share: shareOf(finding, data.spend.usd),
    })),
  ).sort(compareFindings);
}

const findingsTable = table({
  caption: 'Findings',
  empty: 'Nothing worth changing.',
  rows: findingsOf,
  columns: {
    title: ['Finding', 'prose'],
    impact: ['Impact', 'prose'],
    unit: ['Unit', 'text'],
    value: ['Value', 'number'],
    share: ['Share of spend', 'percent'],
    section: ['Section', 'text'],
    actions: ['Actions', 'text'],
  },
});

export const TABLES: ReadonlyMap<string, Table<AuditData>> = new Map([
  ...ALL_AUDITS.flatMap(({ tables }) => Object.entries(tables)),
  ['findings', findingsTable],
]);

/** Runs some audits. The keys of the others are missing from the result. */
export async function runAudits(
  inquiry: Inquiry,
  audits: readonly Audit<AuditData>[] = ALL_AUDITS,
): Promise<AuditData> {
  const data = {} as AuditData;
  // Two questions may share their data.
  for (const [run, gathers] of new Map(audits.map((audit) => [audit.run, audit.gathers ?? {}]))) {
    const gathered: Record<string, unknown> = {};
    for (const [name, gatherer] of Object.entries(gathers)) gathered[name] = await inquiry.gather(gatherer);
    Object.assign(data, run(gathered as never, inquiry));
  }
  return data;
}

/** Puts the data into words. */
export function resultOf(data: AuditData, flags: { demo: boolean; redacted: boolean }): AuditResult {
  const findings = findingsOf(data);
  return {
    schemaVersion: 1,
    ...flags,
    verdict: verdictLines(data, findings).join(' '),
    findings,
    answers: Object.fromEntries(ALL_AUDITS.map((audit) => [audit.id, audit.answer(data, projectNamesIn(data))])),
    ...data,
    actions: data.actions.map((action) => {
      const edit = editOf(action);
      return { ...action, edit, settings: settingsOf([edit]) };
    }),
  };
}
