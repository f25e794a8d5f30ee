import type { Inquiry } from '../../evidence/evidence.ts';
import { cutsOf, isLowerBound, leanSaving } from './lean.ts';
import { keptBy, toolListFor, toolsUsedBy } from './tool-list.ts';

/** Mechanical runs are worth an agent of their own from this many, if they are also this share of its runs. */
const MUCH = { runs: 10, share: 1 / 3 };

/** The built-in `general-purpose` can get no list of tools. This is what an agent with one would have saved on its mechanical runs. */
export async function ownAgentSaving(inquiry: Inquiry) {
  const all = inquiry.runs.filter(
    ({ type, definition, transcript }) => type === 'general-purpose' && !definition && transcript.shown,
  );
  const runs = all.filter(({ mechanical }) => mechanical);
  if (runs.length < Math.max(MUCH.runs, all.length * MUCH.share)) return null;
  const tools = toolListFor(await toolsUsedBy(inquiry, runs), runs);
  const { savedTokens, savedUsd } = leanSaving(inquiry, runs, cutsOf(keptBy(tools)));
  return savedTokens === 0
    ? null
    : { runs: runs.length, ofRuns: all.length, tools, savedTokens, savedUsd, isLowerBound: isLowerBound(runs) };
}
