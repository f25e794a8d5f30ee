import type { Change } from '../plan/action.ts';
import { groupOf, PART_GROUPS, type PartGroup } from '../plan/part-groups.ts';
import { type PlannedStartup, savingsByPart } from '../plan/predict.ts';

/** What the page's script works from. This file is all that it shares with the renderer. */
export interface PageData {
  command: string;
  actions: (Change & { id: string })[];
  startups: (PlannedStartup & { tokens: number; verdict: string })[];
}

/** A bar chart. Each series has a value for each label. */
export interface ChartSpec {
  unit: string;
  labels: string[];
  series: { name: string; values: number[] }[];
  /** Labels run along the bottom, as dates do. */
  upright?: boolean;
}

export interface Segment {
  group: PartGroup;
  label: string;
  tokens: number;
}

/** The startup bar, as it would be with the chosen actions. */
export function segmentsOf(startup: PlannedStartup, chosen: Iterable<string>): Segment[] {
  const savings = savingsByPart(startup, new Set(chosen));
  return (Object.entries(PART_GROUPS) as [PartGroup, string][]).map(([group, label]) => ({
    group,
    label,
    tokens: startup.parts.reduce(
      (total, part, index) => total + (groupOf(part) === group ? part.tokens - (savings[index]?.tokens ?? 0) : 0),
      0,
    ),
  }));
}

export function applyCommand(command: string, ids: readonly string[]): string {
  return ids.length > 0 ? `${command} apply ${ids.join(' ')}` : 'Tick an action first.';
}
