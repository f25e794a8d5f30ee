import { type Charged, isMain } from '../../evidence/ledger.ts';
import type { Files } from '../../gather/transcript-files.ts';
import { carryingCosts } from '../../ledger/account.ts';
import { peakOf } from '../../ledger/conversation.ts';
import { curveOf, numbering } from '../../ledger/curve.ts';
import { type Layer, layersOf } from '../../ledger/layers.ts';
import { isShown } from '../../ledger/priced-request.ts';
import { isSizeable } from '../../ledger/rebuilds.ts';
import type { Source } from '../../ledger/sources.ts';
import { totalOf } from '../../ledger/totals.ts';
import { count, maxBy, ranked, ratio, sum, sumKnown } from '../../support/collections.ts';
import { iso } from '../../support/format.ts';

const LARGEST_ADDITIONS = 5;
/** A smaller layer is not what made a session dear. */
const LEAST_ADDITION_TOKENS = 500;

function largestAdditions({ conversation }: Charged, layers: readonly Layer[], files: Files) {
  const costOf = carryingCosts(conversation);
  const numbers = numbering(conversation);
  const added = layers.filter(
    ({ source, from, tokens }) =>
      tokens >= LEAST_ADDITION_TOKENS && numbers.has(from) && source !== 'startup' && source !== 'summaries',
  );
  // One that was cut in two is still one addition.
  const whole = Map.groupBy(added, ({ from, source, name, call }) => `${from} ${source} ${name} ${call?.line}`);
  return ranked(
    whole,
    ([, pieces]) => sum(pieces, ({ tokens }) => tokens),
    ([key]) => key,
  )
    .slice(0, LARGEST_ADDITIONS)
    .map(([, pieces]) => {
      const [{ source, name, call, from }] = pieces as [Layer];
      return {
        request: numbers.get(from) as number,
        source,
        name,
        target: call?.target ?? null,
        tokens: Math.round(sum(pieces, ({ tokens }) => tokens)),
        usd: sum(pieces, costOf) || null,
        ...files.withId(call?.fileId),
        line: call?.line ?? null,
      };
    });
}

/** The name that cost most within a source. */
function dearestName({ conversation, rebuilds }: Charged, layers: readonly Layer[], source: Source) {
  const costOf = carryingCosts(conversation);
  const costs: { name: string; usd: number | null }[] =
    source === 'rebuilds'
      ? rebuilds.map(({ request, cause, usd }) => ({ name: cause, usd: request.shown ? usd : 0 }))
      : layers.filter((layer) => layer.source === source).map((layer) => ({ name: layer.name, usd: costOf(layer) }));
  const byName = [...Map.groupBy(costs, ({ name }) => name)].map(([name, own]) => ({
    source,
    name,
    usd: sum(own, ({ usd }) => usd),
  }));
  return maxBy(byName, ({ usd }) => usd) ?? null;
}

function subagentsOf(accounts: readonly Charged[]) {
  const byType = Map.groupBy(accounts, ({ transcript }) => transcript.agentType ?? 'unknown');
  return ranked(
    [...byType].map(([agentType, own]) => ({
      agentType,
      runs: own.length,
      requests: sum(own, ({ conversation }) => count(conversation.requests, isShown)),
      usd: sumKnown(own, ({ shownUsd }) => shownUsd),
    })),
    ({ usd }) => usd,
    ({ agentType }) => agentType,
  );
}

function mainThreadOf(main: Charged, files: Files) {
  const { conversation, rebuilds } = main;
  const layers = layersOf(conversation, conversation.contents());
  const total = totalOf([main], isShown);
  const bySource = total.bySource();
  return {
    usd: total.usd,
    requests: total.requests,
    meanTokens: Math.round(ratio(total.context, total.requests) ?? 0),
    peakTokens: peakOf(conversation, isShown),
    rebuilds: count(rebuilds, (rebuild) => rebuild.request.shown && isSizeable(rebuild)),
    bySource,
    dearest: bySource[0] ? dearestName(main, layers, bySource[0].source) : null,
    additions: largestAdditions(main, layers, files),
    curve: curveOf(main, layers),
  };
}

export type SessionStory = ReturnType<typeof storyOf>;

/** Why one session cost what it did. `main` is null where only its subagents made a request in the period. */
export function storyOf(session: string, accounts: readonly Charged[], files: Files) {
  const main = accounts.find(isMain);
  const { transcript } = main ?? (accounts[0] as Charged);
  return {
    session,
    project: transcript.project,
    startedAt: iso(transcript.startedAt),
    model: transcript.model.label,
    usd: sumKnown(accounts, ({ shownUsd }) => shownUsd),
    ...files.holding(transcript.id),
    main: main?.conversation.requests.some(isShown) ? mainThreadOf(main, files) : null,
    subagents: subagentsOf(accounts.filter((account) => account !== main)),
  };
}
