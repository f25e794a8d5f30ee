import { conversations } from '../gather/conversations.ts';
import { refusals } from '../gather/refusals.ts';
import { type Conversation, priceOf } from '../ledger/conversation.ts';
import type { PricedRequest } from '../ledger/priced-request.ts';
import { forEachPaid, Total } from '../ledger/totals.ts';
import { concatAll, ranked, sum, sumKnown } from '../support/collections.ts';
import { iso } from '../support/format.ts';
import type { Inquiry } from './evidence.ts';
import { type Charged, ledger } from './ledger.ts';

/** The span of Claude's shorter usage limit. */
export const WINDOW_MS = 5 * 3_600_000;

type Refusal = Awaited<ReturnType<typeof refusals>>[number];

/** Refusals with no answered request between them are one hit. */
function runsOf(all: readonly Refusal[], history: readonly Conversation[]): Refusal[][] {
  const answers = new Float64Array(concatAll(history, ({ requests }) => requests).map(({ at }) => at)).sort();
  const runs: Refusal[][] = [];
  let answered = 0;
  for (const refusal of all) {
    const before = answered;
    while ((answers[answered] ?? Number.POSITIVE_INFINITY) <= refusal.at) answered += 1;
    if (answered > before || runs.length === 0) runs.push([]);
    runs.at(-1)?.push(refusal);
  }
  return runs;
}

interface Paid {
  request: PricedRequest;
  account: Charged;
  index: number | null;
}

const stepOf = (time: number): number => Math.floor(time / WINDOW_MS);

/** Finds what was paid in the five hours before one of these times, without going through all history for each. */
function paidBefore(times: readonly number[], accounts: readonly Charged[]): (time: number) => Paid[] {
  const stepsOf = (time: number): number[] => [stepOf(time) - 1, stepOf(time)];
  const bySteps = new Map(times.flatMap(stepsOf).map((step): [number, Paid[]] => [step, []]));
  forEachPaid(accounts, (request, account, index) =>
    bySteps.get(stepOf(request.at))?.push({ request, account, index }),
  );
  return (time) =>
    concatAll(stepsOf(time), (step) => bySteps.get(step) ?? []).filter(({ request }) => isBefore(time, request));
}

const isBefore = (time: number, { at }: PricedRequest): boolean => at > time - WINDOW_MS && at <= time;

function dearestFirst(paid: readonly Paid[], keyOf: (one: Paid) => string) {
  const rows = [...Map.groupBy(paid, keyOf)].map(([key, own]) => ({
    key,
    project: own[0]?.account.transcript.project ?? null,
    usd: sumKnown(own, ({ request }) => request.usd),
  }));
  return ranked(
    rows,
    ({ usd }) => usd,
    ({ key }) => key,
  );
}

function describe(paid: readonly Paid[]) {
  const total = new Total();
  for (const { request, account, index } of paid) total.add(request, account, index);
  return {
    requests: total.requests,
    unpricedRequests: total.requests - total.pricedRequests,
    usd: total.usd,
    sessions: dearestFirst(paid, ({ account }) => account.transcript.session).map(({ key, ...row }) => ({
      session: key,
      ...row,
    })),
    models: dearestFirst(paid, ({ request }) => request.model.label).map(({ key, usd }) => ({ model: key, usd })),
    bySource: total.bySource(),
  };
}

/** Each time that a limit was hit inside the filter, oldest first, with what the five hours before it went to. */
export async function limitHits({ gather, history }: Inquiry) {
  const refused = await gather(refusals);
  if (refused.length === 0) return [];
  const all = await gather(conversations);
  const hits = runsOf(refused, all).flatMap((run) => {
    const first = run.find(({ shown }) => shown);
    return first ? { at: first.at, refusals: run.length } : [];
  });
  const { accounts } = await gather(ledger);
  const paidBy = paidBefore(
    hits.map(({ at }) => at),
    accounts,
  );
  // A limit is the whole account's, so what a filter leaves out is still told, as one sum.
  const inFilter = new Set(accounts.map(({ conversation }) => conversation));
  const elsewhere = all.filter((conversation) => !inFilter.has(conversation));
  function spentElsewhere(time: number): number {
    const open = elsewhere.filter(({ transcriptId }) => {
      const { startedAt = 0, endedAt = 0 } = history.byId.get(transcriptId) ?? {};
      return startedAt <= time && endedAt > time - WINDOW_MS;
    });
    return sum(open, (other) => priceOf(other, (request) => !request.copied && isBefore(time, request)));
  }
  return hits.map((hit) => ({
    ...hit,
    at: iso(hit.at),
    ...describe(paidBy(hit.at)),
    otherProjectsUsd: spentElsewhere(hit.at),
  }));
}
