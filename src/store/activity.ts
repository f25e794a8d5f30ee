import { LONG_PROMPT_TOKENS } from '../catalog/models.ts';
import { DAY_MS } from '../support/format.ts';
import { type CallFact, type Flag, promptTokens, type RequestFact } from '../transcript/facts.ts';

/*
 * A transcript's calls and requests, added up. The store keeps this beside the facts and renews it whenever they
 * change, so that an audit reads one row a transcript rather than one a call.
 */

/** Calls of one tool, to one target, on one day. */
export interface CallGroup {
  tool: string;
  target: string | null;
  calls: number;
  failures: number;
  lastAt: number;
  waitMs: number;
  resultChars: number[];
}

/** Requests that were billed alike. */
export interface RequestGroup
  extends Pick<
    Request,
    | 'model'
    | 'advisor'
    | 'fast'
    | 'usOnly'
    | 'input'
    | 'output'
    | 'cacheRead'
    | 'cacheWrite'
    | 'cacheWrite1h'
    | 'modelMs'
  > {
  longPrompt: Flag;
  /** The cache had run out: the gap before them outlasted it, and more was written than read. */
  rebuilt: Flag;
  requests: number;
  unfinished: number;
  /** Requests that found nothing in the cache, and so paid to write their prefix: in all, and for an hour. */
  written: number;
  written1h: number;
  uncached: number;
}

export const SLOT_MS = 5 * 60_000;
/** The tokens of the five minutes that start at `slot` × `SLOT_MS`. Fresh ones are all but cache reads. */
export type Slot = [slot: number, freshTokens: number, cacheRead: number];

export interface Activity {
  calls: CallGroup[];
  requests: RequestGroup[];
  slots: Slot[];
  /** The span of the facts, which may be wider than that of the transcript's own rows. */
  from: number;
  to: number;
}

type Call = Pick<CallFact, 'at' | 'tool' | 'target' | 'failure' | 'waitMs' | 'resultChars'>;
type Request = Omit<RequestFact, 'id'> & { advisor: Flag };

const CACHE_LIFETIME_MS = { short: 5 * 60_000, long: 60 * 60_000 };
const dayOf = (time: number): number => Math.floor(time / DAY_MS);

export function noActivity(): Activity {
  return { calls: [], requests: [], slots: [], from: Number.MAX_SAFE_INTEGER, to: 0 };
}

function addTime(activity: Activity, at: number): void {
  activity.from = Math.min(activity.from, at);
  activity.to = Math.max(activity.to, at);
}

function added<T>(list: T[], item: T): T {
  list.push(item);
  return item;
}

export function addCall(activity: Activity, { at, tool, target, failure, waitMs, resultChars }: Call): void {
  const group =
    activity.calls.findLast(
      (known) => known.tool === tool && known.target === target && dayOf(known.lastAt) === dayOf(at),
    ) ?? added(activity.calls, { tool, target, calls: 0, failures: 0, lastAt: at, waitMs: 0, resultChars: [] });
  group.calls += 1;
  group.failures += failure === null ? 0 : 1;
  group.lastAt = Math.max(group.lastAt, at);
  group.waitMs += waitMs;
  if (resultChars !== null) group.resultChars.push(resultChars);
  addTime(activity, at);
}

export function addRequest(activity: Activity, request: Request): void {
  const { at, model, advisor, fast, usOnly, input, output, cacheRead, cacheWrite, cacheWrite1h } = request;
  const longPrompt = promptTokens(request) > LONG_PROMPT_TOKENS ? 1 : 0;
  const rebuilt =
    cacheWrite > cacheRead && request.idleMs > (cacheWrite1h > 0 ? CACHE_LIFETIME_MS.long : CACHE_LIFETIME_MS.short)
      ? 1
      : 0;
  const group =
    activity.requests.findLast(
      (known) =>
        known.model === model &&
        known.advisor === advisor &&
        known.fast === fast &&
        known.usOnly === usOnly &&
        known.longPrompt === longPrompt &&
        known.rebuilt === rebuilt,
    ) ??
    added(activity.requests, {
      model,
      advisor,
      fast,
      usOnly,
      longPrompt,
      rebuilt,
      requests: 0,
      input: 0,
      output: 0,
      cacheRead: 0,
      cacheWrite: 0,
      cacheWrite1h: 0,
      modelMs: 0,
      unfinished: 0,
      written: 0,
      written1h: 0,
      uncached: 0,
    });
  group.requests += 1;
  group.input += input;
  group.output += output;
  group.cacheRead += cacheRead;
  group.cacheWrite += cacheWrite;
  group.cacheWrite1h += cacheWrite1h;
  group.modelMs += request.modelMs;
  group.unfinished += 1 - request.finished;
  if (cacheRead === 0) group[cacheWrite > 0 ? 'written' : 'uncached'] += 1;
  if (cacheRead === 0 && cacheWrite1h > 0) group.written1h += 1;

  const last = activity.slots.at(-1);
  const slot =
    last?.[0] === Math.floor(at / SLOT_MS) ? last : added<Slot>(activity.slots, [Math.floor(at / SLOT_MS), 0, 0]);
  slot[1] += input + output + cacheWrite;
  slot[2] += cacheRead;
  addTime(activity, at);
}
