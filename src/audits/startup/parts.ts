/* The report's script runs this too. */
import type { PlannedPart } from '../../plan/predict.ts';
import { ranked } from '../../support/collections.ts';
import type { Table } from '../audit.ts';

export function heaviest<Part extends PlannedPart>({ parts }: { parts: readonly Part[] }): Part[] {
  return ranked(
    parts,
    ({ tokens }) => tokens,
    ({ name }) => name,
  );
}

export const PART_COLUMNS = {
  name: ['Part', 'path'],
  tokens: ['Tokens, est.', 'number'],
  kind: ['Kind', 'text'],
  owner: ['Owner', 'owner'],
  chars: ['Chars', 'number'],
  source: ['From', 'text'],
} satisfies Table<never>['columns'];
