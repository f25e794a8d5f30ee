import { conversations } from '../gather/conversations.ts';
import { refusals } from '../gather/refusals.ts';
import { type Conversation, priceOf } from '../ledger/conversation.ts';
import type { PricedRequest } from '../ledger/priced-request.ts';
import { totalOf, totalsBy } from '../ledger/totals.ts';
import { ranked, sum } from '../support/collections.ts';
import { iso } from '../support/format.ts';
import type { Inquiry } from './evidence.ts';
import { type Charged, ledger } from './ledger.ts';

/** The span of Claude's shorter usage limit. */
export const WINDOW_MS = 5 * 3_600_000;

type Refusal = Awaited<ReturnType<typeof refusals>>[number];

/** Refusals with no answered request between them are one hit. */
function runsOf(all: readonly Refusal[], history: readonly Conversation[]): Refusal[][] {
  const answers = Float64Array.from(history.flatMap(({ requests }) => requests.map(({ at }) => at))).sort();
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

/** Each time that a limit was hit inside the filter, oldest first, with what the five hours before it went to. */
export async function limitHits({ gather, history }: Inquiry) {
  const refused = await gather(refusals);
  if (refused.length === 0) return [];
  const all = await gather(conversations);
  const { accounts } = await gather(ledger);
  const { project } = history.filter;

  function describe(at: number, times: number) {
    const inWindow = (request: PricedRequest): boolean => request.at > at - WINDOW_MS && request.at <= at;
    const overlaps = ({ startedAt = 0, endedAt = 0 } = {}): boolean => startedAt <= at && endedAt > at - WINDOW_MS;
    const open = accounts.filter(({ transcript }) => overlaps(transcript));
    const by = (keyOf: (request: PricedRequest, account: Charged) => string) =>
      ranked(
        totalsBy(open, (request, account) => (inWindow(request) ? keyOf(request, account) : undefined)),
        ([, total]) => total.usd,
        ([key]) => key,
      );
    const projectOf = new Map(open.map(({ transcript }) => [transcript.session, transcript.project]));
    const elsewhere = all.filter(({ transcriptId }) => {
      const transcript = history.byId.get(transcriptId);
      return project !== null && transcript?.project !== project && overlaps(transcript);
    });
    const total = totalOf(open, inWindow);
    return {
      at: iso(at),
      refusals: times,
      requests: total.requests,
      usd: total.usd,
      otherProjectsUsd: sum(elsewhere, (other) => priceOf(other, (request) => !request.copied && inWindow(request))),
      sessions: by((_, { transcript }) => transcript.session).map(([session, { usd }]) => ({
        session,
        project: projectOf.get(session) ?? null,
        usd,
      })),
      models: by(({ model }) => model.label).map(([model, { usd }]) => ({ model, usd })),
      bySource: total.bySource(),
    };
  }

  return runsOf(refused, all).flatMap((run) => {
    const first = run.find(({ shown }) => shown);
    return first ? describe(first.at, run.length) : [];
  });
}
