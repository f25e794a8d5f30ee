import type { Evidence } from '../../evidence/evidence.ts';
import { isSwitchedOff } from '../../evidence/switched-off.ts';
import type { Start } from '../../evidence/typical-start.ts';
import { decisionOf } from '../../plan/action.ts';
import type { FirstRequest } from '../../plan/first-request.ts';
import type { FollowUp } from '../../plan/follow-up.ts';
import { predictSaving } from '../../plan/predict.ts';
import { removalOf } from '../../plan/removal/cuts.ts';
import { sum, unique } from '../../support/collections.ts';

type AppliedIndex = ReadonlyMap<string, FollowUp>;

/** By decision and project file, which is null for what holds everywhere. */
export function appliedIndex(applied: readonly FollowUp[]): AppliedIndex {
  return new Map(applied.map((one) => [`${decisionOf(one.action)} ${one.action.project && one.action.file}`, one]));
}

/**
 * What has been switched off since a request was made, and what that takes off it. What was applied before it, and is
 * in it still, has had no effect.
 */
export function unseenIn(
  { items, profileOf }: Evidence,
  request: FirstRequest,
  { parts }: Start,
  applied: AppliedIndex,
) {
  const { transcript } = request;
  const profile = profileOf(transcript);
  const off = unique(parts.flatMap((part) => items.ofPart(part)?.lineage ?? []))
    .filter((item) => isSwitchedOff(item, profile))
    .map((item) => {
      const decision = decisionOf(removalOf(item));
      return { item, decision, record: applied.get(`${decision} ${profile.file}`) ?? applied.get(`${decision} null`) };
    })
    .filter(({ record }) => !record || record.appliedAt >= transcript.startedAt);
  // Without it the deferred schemas are sent in full, and their sizes are not known.
  if (off.some(({ item }) => item.name === 'ToolSearch')) return { decisions: [], tokens: 0 };
  const decisions = off.map(({ decision }) => decision);
  // A tool that is off is left out of the table for an older client, so only its action knows its size.
  const assumed = transcript.loadout.schemas === 'table' ? off.filter(({ item }) => item.kind === 'tool') : [];
  const tokens =
    off.length === 0
      ? 0
      : predictSaving(request, decisions).tokens + sum(assumed, ({ record }) => record?.action.savedTokens ?? 0);
  return { decisions, tokens: Math.max(0, Math.min(request.tokens, tokens)) };
}
