import { asObject, type JsonObject } from '../../json.ts';
import { type Entry, NONE, type Reply, type ToolUse, type Usage } from '../entry.ts';
import { anyObject, ID_AND_TIME, NAME, ROW_START, TEXT } from './layout.ts';
import { type LineText, nameToKeep, numberIn, parsePiece } from './line-text.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const COUNT = raw`(0|[1-9]\d{0,11})`;
const BLOCK = [
  `"type":"text","text":${TEXT}`,
  `"type":"thinking","thinking":${TEXT},"signature":${TEXT}`,
  `"type":"tool_use","id":${NAME},"name":${NAME},"input":(${anyObject(4)})(?:,"caller":${anyObject(0)})?`,
].join('|');
const FIVE_MINUTES = raw`"ephemeral_5m_input_tokens":\d+`;
const CACHE_WRITES = raw`,"cache_creation":\{(?:${FIVE_MINUTES},)?"ephemeral_1h_input_tokens":${COUNT}(?:,${FIVE_MINUTES})?\}`;
/** One that repeats the prompt's counts, groups 10 to 12, has nothing to add. */
const ONLY_ITERATION = raw`\{"input_tokens":\10,"output_tokens":\d+,"cache_read_input_tokens":\12,"cache_creation_input_tokens":\11,"cache_creation":\{[\w":,]*\},"type":"message"\}`;

/** Each line ends in the numbers of the groups that it captures. */
const REPLY = new RegExp(
  [
    ROW_START, // 1, 2
    raw`\{(?:"model":${NAME},)?"id":${NAME},(?:"type":"message",)?"role":"assistant",(?:"model":${NAME},)?`, // 3 to 5
    raw`"content":\[\{(?:${BLOCK})\}\],`, // 6 to 8
    '"stop_reason":(?:null|"([a-z])[a-z_]*"),(?:"stop_(?:sequence|details)":null,)*', // 9
    raw`"usage":\{"input_tokens":${COUNT},"cache_creation_input_tokens":${COUNT},"cache_read_input_tokens":${COUNT}`, // 10 to 12
    `(?:${CACHE_WRITES})?,"output_tokens":${COUNT}`, // 13, 14
    raw`(?:,"(?:output_tokens_details|server_tool_use)":\{[\w":,]*\})*(?:,"service_tier":"\w*")?`,
    raw`(?:${CACHE_WRITES})?(?:,"inference_geo":"(?:(us)|\w*)")?`, // 15, 16
    raw`(?:,"iterations":\[(?:${ONLY_ITERATION})?\])?(?:,"speed":"(?:(fast)|\w*)")?(?:,"fallback_credit":null)?\}`, // 17
    raw`(?:,"(?:stop_details|diagnostics|context_management)":(?:null|${anyObject(2)}))*\},`,
    raw`(?:"(?:toolInputStreamMs|apiBlockIndex)":\d+,)*"requestId":"[\w-]+",(?:"requestRef":"[\w-]+",)?`,
    `([^{]*?)"type":"assistant",${ID_AND_TIME}`, // 18 to 21
  ].join(''),
);

/** Most calls' arguments are never looked at. */
class LazyToolUse implements ToolUse {
  constructor(
    readonly id: string | null,
    readonly name: string | null,
    private readonly inputJson: string,
  ) {}

  get input(): JsonObject {
    return asObject(parsePiece(this.inputJson));
  }
}

const envelopes = new EnvelopeParser();

function usageIn(match: RegExpExecArray): Usage {
  return {
    input: numberIn(match[10]),
    output: numberIn(match[14]),
    cacheRead: numberIn(match[12]),
    cacheWrite: numberIn(match[11]),
    cacheWrite1h: numberIn(match[15] ?? match[13]),
    isFast: match[17] !== undefined,
    isUsOnly: match[16] !== undefined,
  };
}

function replyIn(match: RegExpExecArray): Reply {
  const { 3: modelFirst, 4: id, 5: model = modelFirst, 6: callId, 7: tool, 8: input, 9: stopReason } = match;
  return {
    messageId: nameToKeep(id),
    model: nameToKeep(model),
    hasRequestId: true,
    hasStopped: stopReason !== undefined,
    usage: usageIn(match),
    iterations: NONE,
    calls: input === undefined ? NONE : [new LazyToolUse(nameToKeep(callId), nameToKeep(tool), input)],
  };
}

/** Reads a line of a response without building its text, or the many fields that say nothing. */
export function skimReply(line: LineText): Entry | undefined {
  const text = line.slice(0);
  const match = REPLY.exec(text);
  if (!match) return undefined;
  const { 0: matched, 1: parent, 2: before = '', 18: between = '', 19: uuid, 20: day = '', 21: clock = '' } = match;
  const origin = envelopes.parse(before, between, text.slice(matched.length))?.origin;
  const time = timeAt(day, clock);
  return origin && new SkimmedEntry(line.bytes, 'assistant', uuid, parent, time, origin, replyIn(match), NONE);
}
