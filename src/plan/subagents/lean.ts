import { startupTokenPrice } from '../../evidence/cost.ts';
import type { Evidence, Inquiry } from '../../evidence/evidence.ts';
import type { Run } from '../../evidence/runs.ts';
import { isSwitchedOff } from '../../evidence/switched-off.ts';
import { isSchema, type Transcript } from '../../evidence/transcript.ts';
import { missingTools } from '../../gather/missing-tools.ts';
import { sum, sumKnown, unique } from '../../support/collections.ts';
import { counted, list, quoted, span } from '../../support/format.ts';
import type { Action } from '../action.ts';
import type { Applied } from '../action-kind.ts';
import { type Outcome, TOO_EARLY } from '../outcome.ts';
import { type Cuts, predictSaving } from '../predict.ts';
import { carriedBy } from '../starts.ts';

/* What the actions share that take tools away from subagents. */

/** Each listing is sent, with its heading, only to a subagent that has the tool which uses it. */
const LISTINGS = [
  { tool: 'Skill', kind: 'skill', heading: 'skill_listing' },
  { tool: 'Agent', kind: 'agent', heading: 'agent_listing_delta' },
  { tool: 'ToolSearch', kind: 'deferred', heading: 'deferred_tools_delta' },
];

/** The parts that go when a subagent keeps only some tools. */
export function cutsOf(keeps: (tool: string) => boolean): Cuts {
  return ({ kind, name }) =>
    ((isSchema({ kind }) || kind === 'deferred') && !keeps(name)) ||
    LISTINGS.some(
      (listing) => !keeps(listing.tool) && (kind === listing.kind || (kind === 'reminder' && name === listing.heading)),
    );
}

/** What a run's later requests would be spared, beyond what today's settings have taken out since. */
function savedIn(evidence: Evidence, run: Transcript, cuts: Cuts): { chars: number; tokens: number } {
  const isStillSent: Cuts = ({ kind, name }) => {
    const item = kind === 'prompt' || kind === 'unexplained' ? undefined : evidence.items.ofPart({ kind, name });
    return !item || item.kind === 'skill' || !isSwitchedOff(item, evidence.profileOf(run));
  };
  return predictSaving(carriedBy(evidence, run), [], (part) => cuts(part) && isStillSent(part));
}

/** Per request, in the newest run that got to a second one, by when all has been loaded; and over the period, in all runs. */
export function leanSaving(
  evidence: Evidence,
  runs: readonly Pick<Run, 'transcript'>[],
  cuts: Cuts,
): Pick<Action, 'savedChars' | 'savedTokens' | 'savedUsd'> {
  const transcripts = runs.map(({ transcript }) => transcript).filter(({ loadout }) => loadout.parts.some(cuts));
  const sample =
    transcripts.findLast(({ requests }) => sum(requests, (group) => group.requests) > 1) ?? transcripts.at(-1);
  const saved = sample && savedIn(evidence, sample, cuts);
  const tokensByLoadout = new Map(
    [...new Map(transcripts.map((run) => [run.loadout, run]))].map(([loadout, run]) => [
      loadout,
      savedIn(evidence, run, cuts).tokens,
    ]),
  );
  const savedUsd = sumKnown(transcripts, (run) => {
    const price = startupTokenPrice(run);
    return price && price * (tokensByLoadout.get(run.loadout) ?? 0);
  });
  return { savedChars: saved?.chars ?? null, savedTokens: saved?.tokens ?? null, savedUsd };
}

/** Older clients record a subagent's listings, but not its schemas. */
export function isLowerBound(runs: readonly Pick<Run, 'transcript'>[]): boolean {
  return runs.some(({ transcript }) => transcript.loadout.schemas === null);
}

/** The end of an action's evidence: when the runs were, and whether they show all that it saves. */
export function extentOf(runs: readonly Run[]): string {
  const dates = span(runs[0]?.transcript.startedAt ?? 0, runs.at(-1)?.transcript.startedAt ?? 0);
  return isLowerBound(runs) ? `${dates}; it saves more than is shown, since schemas were not always recorded` : dates;
}

/** It hurt if a later run called a tool that it had lost, and worked if the newest later one no longer loads what was cut. */
export async function followUpLean(
  { isAfter, action }: Applied,
  inquiry: Inquiry,
  runs: readonly Run[],
  keeps: (tool: string) => boolean,
): Promise<Outcome> {
  const cuts = cutsOf(keeps);
  const later = runs.filter(({ transcript }) => isAfter(transcript) && !transcript.resultOnly);
  const laterIds = new Set(later.map(({ transcript }) => transcript.id));
  // A name that the model made up gets the same error, and was never there to lose.
  const missed = (await inquiry.gather(missingTools)).filter(
    ({ transcriptId, tool }) =>
      laterIds.has(transcriptId) && !keeps(tool) && inquiry.items.find('tool', tool)?.loadouts.size,
  );
  const newest = later.at(-1);
  if (!newest) return TOO_EARLY;
  const after = newest.transcript;
  const before = runs.findLast(({ transcript, type }) => type === newest.type && !isAfter(transcript))?.transcript;
  const [beforeTokens, afterTokens] = [before?.startupTokens ?? null, after.startupTokens];
  const attempts = sum(missed, ({ calls }) => calls);
  const outcome = { ...TOO_EARLY, samples: later.length, beforeTokens, afterTokens, attempts };
  if (attempts > 0) {
    const tools = list(unique(missed.map(({ tool }) => quoted(tool))));
    return {
      ...outcome,
      verdict: 'hurt',
      harm: `subagents made ${counted(attempts, 'call')} to ${tools}, which they no longer have`,
    };
  }
  const isRecorded = after.loadout.schemas === 'recorded' || before?.loadout.parts.some(cuts);
  if (isRecorded) return { ...outcome, verdict: after.loadout.parts.some(cuts) ? 'no effect' : 'worked' };
  if (beforeTokens === null || afterTokens === null) return outcome;
  return { ...outcome, verdict: beforeTokens - afterTokens >= (action.savedTokens ?? 0) / 2 ? 'worked' : 'no effect' };
}
