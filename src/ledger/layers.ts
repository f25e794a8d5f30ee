import { charsPerToken } from '../catalog/models.ts';
import { sum } from '../support/collections.ts';
import { PICTURE_CHARS } from '../transcript/facts.ts';
import type { Addition, Call, Conversation } from './conversation.ts';
import type { PricedRequest } from './priced-request.ts';
import { cachedOrRebuilt } from './rebuilds.ts';
import type { Source } from './sources.ts';

/** A stretch of a context, which the requests with an index from `from` to before `until` carried. */
export interface Layer {
  source: Source;
  name: string;
  /** The call whose arguments or result it is. */
  call: Call | null;
  tokens: number;
  /** Those of its tokens that its first request paid the fresh price for. */
  fresh: number;
  from: number;
  until: number;
}

export const UNNAMED = '(unknown)';
/** For a reply whose output count was cut short. */
const REPLY_CHARS_PER_TOKEN = 3.5;
/** What a call takes beyond its arguments: the mean of 4,000 real replies that had no thinking. */
const TOKENS_AROUND_CALL = 115;

export function resultSize({ resultChars, pictures }: Call): number {
  return (resultChars ?? 0) + (pictures ?? 0) * PICTURE_CHARS;
}

/** A context, oldest layer first, as it changes from one request to the next. */
class Stack {
  /** Every layer that it ever had. */
  readonly layers: Layer[] = [];
  private readonly open: Layer[] = [];
  private height = 0;
  private index = 0;
  private warm = 0;

  constructor(private readonly requests: number) {}

  /** Goes on to a request, whose oldest `warm` tokens are charged at the read price. */
  turnTo(index: number, warm: number): void {
    this.index = index;
    this.warm = warm;
  }

  add(source: Source, name: string, tokens: number, call: Call | null = null): void {
    if (tokens <= 0) return;
    this.height += tokens;
    const fresh = Math.min(tokens, Math.max(0, this.height - this.warm));
    const layer = { source, name, call, tokens, fresh, from: this.index, until: this.requests };
    this.layers.push(layer);
    this.open.push(layer);
  }

  /** Takes the newest tokens off. A layer that is cut in two goes on as two layers. */
  cutTo(height: number): void {
    for (let top = this.open.at(-1); top && this.height > height; top = this.open.at(-1)) {
      const tokens = height === 0 ? top.tokens : Math.min(top.tokens, this.height - height);
      if (tokens === top.tokens) {
        top.until = this.index;
        this.open.pop();
        this.height -= tokens;
      } else {
        const fresh = Math.min(tokens, top.fresh);
        this.layers.push({ ...top, tokens, fresh, until: this.index });
        top.tokens -= tokens;
        top.fresh -= fresh;
        this.height = height;
      }
    }
    this.height = height;
  }
}

/** Shares a reply's tokens among its parts. Thinking is often recorded without its text, so it gets what is left. */
function addReply(stack: Stack, reply: PricedRequest, calls: readonly Call[], room: number): number {
  const { textChars, thinkingChars } = reply;
  const visibleChars = (textChars ?? 0) + sum(calls, ({ inputChars }) => inputChars);
  const tokens = Math.min(room, Math.max(reply.output, visibleChars / REPLY_CHARS_PER_TOKEN));
  if (textChars === null || visibleChars + (thinkingChars ?? 0) === 0) {
    stack.add('replies', UNNAMED, tokens);
    return tokens;
  }
  const { prose } = charsPerToken(reply.model);
  const visible = visibleChars / prose + calls.length * TOKENS_AROUND_CALL;
  const scale = thinkingChars ? Math.min(1, tokens / (visible + thinkingChars / prose)) : tokens / visible;
  if (thinkingChars) stack.add('replies', 'thinking', tokens - visible * scale);
  stack.add('replies', 'text', (textChars / prose) * scale);
  for (const call of calls)
    stack.add('replies', call.tool, ((call.inputChars ?? 0) / prose + TOKENS_AROUND_CALL) * scale, call);
  return tokens;
}

/** Shares the rest of a request's growth, by characters, among what was added before it. */
function addRest(stack: Stack, calls: readonly Call[], additions: readonly Addition[], tokens: number): void {
  const chars = sum(calls, resultSize) + sum(additions, (addition) => addition.chars);
  if (chars === 0) {
    stack.add('unexplained', UNNAMED, tokens);
    return;
  }
  for (const call of calls) stack.add('results', call.tool, (tokens * resultSize(call)) / chars, call);
  for (const addition of additions) stack.add(addition.source, addition.name, (tokens * addition.chars) / chars);
}

/** Hands out a list in order of position: each time, the items that are new and lie before `end`. */
function dealer<Item extends { position: number | null }>(items: readonly Item[]): (end: number) => Item[] {
  let dealt = 0;
  return (end) => {
    const start = dealt;
    while (dealt < items.length && ((items[dealt] as Item).position ?? -1) < end) dealt += 1;
    return items.slice(start, dealt);
  };
}

/** Explains each request's context as layers. Growth between requests is measured; its split is estimated. */
export function layersOf({ requests }: Conversation, { calls, additions }: ReturnType<Conversation['contents']>) {
  const stack = new Stack(requests.length);
  const callsBefore = dealer(calls);
  const additionsBefore = dealer(additions);
  let startup = 0;
  requests.forEach((request, index) => {
    const previous = requests[index - 1];
    const made = callsBefore(request.position);
    const added = additionsBefore(request.position + 1);
    stack.turnTo(index, cachedOrRebuilt(previous, request));
    if (!previous || request.compacted) {
      startup = previous ? Math.min(startup, request.context) : request.context;
      stack.cutTo(0);
      stack.add('startup', UNNAMED, startup);
      stack.add('summaries', 'summary', request.context - startup);
    } else if (request.context < previous.context) {
      startup = Math.min(startup, request.context);
      stack.cutTo(request.context);
    } else {
      const growth = request.context - previous.context;
      addRest(stack, made, added, growth - addReply(stack, previous, made, growth));
    }
  });
  return stack.layers;
}
