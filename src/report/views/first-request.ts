import { groupOf, PART_GROUPS } from '../../plan/part-groups.ts';
import { type PlannedStartup, savingsByPart } from '../../plan/predict.ts';
import { ranked, sum } from '../../support/collections.ts';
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
  const isCut = startup.parts.some(({ removedBy, trimmedBy }) => removedBy ?? trimmedBy);
  return stacksOf(
    PART_GROUPS,
    { now: withOnly(new Set()), ...(isCut && { ticked: withOnly(ticked) }) },
    number,
    ' tokens',
  );
}

export function partsGrid(data: PageData, request: Packed): Grid {
  const rows = ranked(
    unpack(data, request).parts,
    ({ tokens }) => tokens,
    ({ name }) => name,
  ).map((part) => ({ ...part, cutBy: (part.removedBy ?? part.trimmedBy)?.join(' ') }));
  return gridOf(
    {
      caption: 'Parts of the first request, heaviest first',
      columns: {
        name: ['Part', 'path'],
        tokens: ['Tokens, est.', 'number'],
        kind: ['Kind', 'text'],
        owner: ['Owner', 'owner'],
        chars: ['Chars', 'number'],
        source: ['From', 'text'],
        cutBy: ['Cut by', 'text'],
      },
    },
    { name: 'startupParts', rows, limit: rows.length },
    String,
  );
}
