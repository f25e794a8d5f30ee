import type { Edit } from '../setup/edit.ts';
import { asArray, asObject } from '../support/json.ts';
import { textsOf } from '../transcript/content.ts';
import { DONE, idleCall, runTrial, type Site } from './trial.ts';

/** Around the expected size, closest near it. */
const OFFSETS = [-60_000, -30_000, -10_000, -3000, -1000, 0, 1000, 3000, 10_000];
const FIRST_STEP = 'toolu_step_0';

export const highestTried = (expected: number): number => expected + Math.max(...OFFSETS);

/**
 * The size of context at which the client compacts, or null if it does not up to `highestTried`. The stub only claims
 * that the context grows, step by step, and the client believes it.
 */
export async function measureCompaction(site: Site, edits: readonly Edit[], expected: number): Promise<number | null> {
  let step = 0;
  let [isSummarised, isCompacted] = [false, false];
  const sizeAt = (index: number): number | undefined => OFFSETS.map((offset) => expected + offset)[index];
  await runTrial(site, { edits }, (request) => {
    const messages = asArray(request.messages);
    if (step > 0 && textsOf(asObject(messages.at(-1)).content).some((text) => text.includes('<summary>'))) {
      isSummarised = true;
      return [{ type: 'text', text: '<summary>Nothing has happened.</summary>' }];
    }
    if (asArray(request.tools).length === 0) return DONE;
    // A summary may be made ahead of need. It is a compaction once the old messages are gone.
    if (isSummarised && !JSON.stringify(messages).includes(FIRST_STEP)) isCompacted = true;
    const inputTokens = sizeAt(step);
    if (isCompacted || inputTokens === undefined) return DONE;
    // After five calls with no word to the user, the client sends a request of its own, and compacts a step late.
    return { blocks: [...DONE, ...idleCall(`toolu_step_${step++}`)], inputTokens };
  });
  return isCompacted ? (sizeAt(step - 1) ?? null) : null;
}
