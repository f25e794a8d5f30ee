import { heaviest, PART_COLUMNS } from '../../audits/startup/parts.ts';
import { groupOf, PART_GROUPS } from '../../plan/part-groups.ts';
import { type PlannedStartup, savingsByPart } from '../../plan/predict.ts';
import { sum } from '../../support/collections.ts';
import { number } from '../../support/format.ts';
import { type Grid, gridOf } from '../grid.ts';
import type { PageData, ProjectView } from '../page-data.ts';
import { type Stacks, stacksOf } from './stacks.ts';

type Packed = NonNullable<ProjectView['request']>;

function unpack({ parts }: PageData, request: Packed): PlannedStartup {
  return {
    listingBudget: request.listingBudget,
    parts: request.parts.map((index, place) => ({
      ...(parts[index] as PageData['parts'][number]),
      tokens: request.partTokens[place] ?? 0,
    })),
  };
}

/** A first request as it is, and as it would be with the ticked actions. */
export function startupStacks(data: PageData, request: Packed, ticked: ReadonlySet<string>): Stacks {
  const startup = unpack(data, request);
  const withOnly = (chosen: ReadonlySet<string>): number[] => {
    const savings = savingsByPart(startup, chosen);
    const left = startup.parts.map((part, place) => ({
      group: groupOf(part),
      tokens: part.tokens - (savings[place]?.tokens ?? 0),
    }));
    return Object.keys(PART_GROUPS).map((wanted) => sum(left, ({ group, tokens }) => (group === wanted ? tokens : 0)));
  };
  const applied = new Set(request.unseen?.decisions.map((index) => data.names[index] as string));
  const [now, predicted] = [withOnly(new Set()), withOnly(applied)];
  // An older client's tools that are off are among the unexplained, which comes last.
  const unplaced = (request.unseen?.tokens ?? 0) - sum(now, (tokens) => tokens) + sum(predicted, (tokens) => tokens);
  const less = (amounts: number[]): number[] => amounts.with(-1, Math.max(0, (amounts.at(-1) ?? 0) - unplaced));
  const isCut = startup.parts.some(({ removedBy = [], trimmedBy = [] }) =>
    [...removedBy, ...trimmedBy].some((id) => !applied.has(id)),
  );
  const bars = {
    ...(request.unseen ? { before: now, predicted: less(predicted) } : { now }),
    ...(isCut && { ticked: less(withOnly(new Set([...applied, ...ticked]))) }),
  };
  return stacksOf(PART_GROUPS, bars, number, ' tokens');
}

export function partsGrid(data: PageData, request: Packed): Grid {
  const rows = heaviest(unpack(data, request)).map((part) => ({
    ...part,
    cutBy: (part.removedBy ?? part.trimmedBy)?.join(' '),
  }));
  return gridOf(
    {
      caption: 'Parts of the first request, heaviest first',
      columns: {
        ...PART_COLUMNS,
        cutBy: ['Cut by', 'text'],
      },
    },
    { name: 'startupParts', rows, limit: rows.length },
    String,
  );
}
