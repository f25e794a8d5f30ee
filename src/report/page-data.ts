import type { Source } from '../ledger/sources.ts';
import type { PlannedPart } from '../plan/predict.ts';
import type { Edit } from '../setup/edit.ts';

/**
 * What the page's script works from. Hundreds of projects repeat the same files and parts, so each is listed once, and
 * is named elsewhere by its index.
 */
export interface PageData {
  command: string;
  /** The command that prints a table under this report's filters. */
  query: string;
  /** Of files and of decisions. */
  names: string[];
  parts: Omit<PlannedPart, 'tokens'>[];
  spend: { bySource: { source: Source; usd: number; subagentsUsd: number }[]; savedUsd: number | null };
  /** One a tick. */
  choices: Choice[];
  /** The plain rule for every tool, also where the plan has a switch that saves more. */
  denials: Choice[];
  /** Dearest first. */
  projects: ProjectView[];
  /** The project that the picker starts at. */
  leadProject: number;
}

/** One decision, however many files it writes. */
export interface Choice {
  id: string;
  kind: string;
  /** A bare `apply` takes it, and so it starts ticked. */
  isStartup: boolean;
  /** Applied alone, over the period. */
  savedUsd: number | null;
  writes: { change: { edit: Edit; isFrontmatter: boolean }; files: number[] }[];
}

export interface ProjectView {
  project: string;
  usd: number | null;
  answer: string;
  /** Null where no session of the period made a fresh first request. */
  request: {
    note: string;
    /** What has been switched off since, and the tokens that this takes off. */
    unseen: { decisions: number[]; tokens: number } | null;
    listingBudget: number | null;
    parts: number[];
    partTokens: number[];
  } | null;
}

export const tickedAtFirst = ({ choices }: PageData): Set<string> =>
  new Set(choices.filter(({ isStartup }) => isStartup).map(({ id }) => id));
