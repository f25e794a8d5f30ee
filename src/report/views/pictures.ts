/* The charts whose bars are not rows of a table as they stand. */
import type { AuditResult } from '../../audits/result.ts';
import { count, ranked, sum } from '../../support/collections.ts';
import { capitalised } from '../../support/format.ts';
import type { Bars } from '../chart.ts';

export function useChart({
  tools,
  skills,
  agents,
  servers,
  plugins,
}: AuditResult): Bars<[string, { calls: number }[]]> {
  // With no schema on record, the used tools alone would look like an all-clear.
  const isLoadKnown = tools.some(({ loadedSessions }) => loadedSessions > 0);
  const kinds = {
    Tools: tools.filter(({ state }) => isLoadKnown && (state === 'used' || state === 'loaded-unused')),
    Skills: skills,
    'Agent types': agents,
    'MCP servers': servers,
    Plugins: plugins,
  };
  return {
    title: 'What was loaded, used and unused',
    unit: 'Loaded or set up',
    rows: Object.entries(kinds).filter(([, items]) => items.length > 0),
    label: ([kind]) => kind,
    series: {
      Used: ([, items]) => count(items, ({ calls }) => calls > 0),
      'No call': ([, items]) => count(items, ({ calls }) => calls === 0),
    },
  };
}

export function modelChart({ subagents }: AuditResult): Bars<AuditResult['subagents']['byFamily'][number]> {
  return {
    title: 'Runs by model and work',
    unit: 'Runs',
    rows: subagents.byFamily,
    label: ({ family }) => capitalised(family),
    series: {
      'File and shell work': ({ mechanical, leaks }) => mechanical - leaks,
      'Other work': ({ runs, mechanical, workUnknown }) => runs - mechanical - workUnknown,
      'File and shell work on an inherited top tier': ({ leaks }) => leaks,
      Unknown: ({ workUnknown }) => workUnknown,
    },
  };
}

export function timeChart({ time: { activeMs, split } }: AuditResult): Bars<AuditResult['time']['split'][number]> {
  const [unit, unitMs] = activeMs > 36e6 ? ['Hours', 36e5] : activeMs > 6e5 ? ['Minutes', 6e4] : ['Seconds', 1e3];
  return {
    title: 'Active time',
    unit,
    rows: split.filter(({ ms }) => ms > 0),
    label: ({ activity }) => capitalised(activity),
    series: { [unit]: ({ ms }) => Number((ms / unitMs).toPrecision(3)) },
  };
}

export function failureChart({ failures }: AuditResult): Bars<{ cause: string; calls: number }> {
  const causes = [...Map.groupBy(failures, ({ cause }) => cause)].map(([cause, rows]) => ({
    cause,
    calls: sum(rows, (row) => row.count),
  }));
  return {
    title: 'Failed calls by cause',
    unit: 'Failed calls',
    rows: ranked(
      causes,
      ({ calls }) => calls,
      ({ cause }) => cause,
    ),
    label: ({ cause }) => cause,
    series: { Calls: ({ calls }) => calls },
  };
}

export function coverageChart({
  coverage,
}: AuditResult): Bars<{ what: string; all: number; estimated: number; unknown: number }> {
  const { sessions, subagents, requests } = coverage;
  const rows = [
    {
      what: 'Loaded tools',
      all: sessions,
      estimated: coverage.sessionsFromTable,
      unknown: coverage.sessionsWithoutSchemas,
    },
    { what: 'Subagent work', all: subagents, estimated: 0, unknown: coverage.subagentsWithoutTranscript },
    { what: 'Output tokens', all: requests, estimated: coverage.unfinishedRequests, unknown: 0 },
    { what: 'Prices', all: requests, estimated: 0, unknown: coverage.unpricedRequests },
  ];
  // Rounding down keeps a bar within 100.
  const percentOf = (part: number, all: number): number => Math.floor((part / all) * 1000) / 10;
  return {
    title: 'What the transcripts record',
    unit: 'Percent of sessions, runs or requests',
    rows: rows.filter(({ all }) => all > 0),
    label: ({ what }) => what,
    series: {
      Known: ({ all, estimated, unknown }) => percentOf(all - estimated - unknown, all),
      'Estimated, or a lower bound': ({ all, estimated }) => percentOf(estimated, all),
      Unknown: ({ all, unknown }) => percentOf(unknown, all),
    },
  };
}
