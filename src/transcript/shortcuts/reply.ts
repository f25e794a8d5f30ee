import { asObject, type JsonObject, parseJson } from '../../support/json.ts';
import { type Entry, missReasonOf, NONE, type Reply, type ToolUse, type Usage } from '../entry.ts';
import type { Line } from '../lines.ts';
import { anyObject, compile, ID_AND_TIME, name, ROW_START, TEXT } from './layout.ts';
import { decoded, jsonCharsIn, nameToKeep, numberIn, RawJson } from './raw-json.ts';
import { EnvelopeParser, timeAt } from './repeats.ts';
import { SkimmedEntry } from './skimmed-entry.ts';

const { raw } = String;

const count = (group: string): string => raw`(?<${group}>0|[1-9]\d{0,11})`;
const FIVE_MINUTES = raw`"ephemeral_5m_input_tokens":\d+`;
const cacheWrites = (group: string): string =>
  raw`,"cache_creation":\{(?:${FIVE_MINUTES},)?"ephemeral_1h_input_tokens":${count(group)}(?:,${FIVE_MINUTES})?\}`;
const BLOCK = [
  `"type":"text","text":(?<text>${TEXT})`,
  `"type":"thinking","thinking":(?<thinking>${TEXT}),"signature":${TEXT}`,
  `"type":"tool_use","id":${name('callId')},"name":${name('tool')},"input":(?<args>${anyObject(4)})(?:,"caller":${anyObject(0)})?`,
].join('|');
/** One that repeats the prompt's counts has nothing to add. */
const ONLY_ITERATION = raw`\{"input_tokens":\k<input>,"output_tokens":\d+,"cache_read_input_tokens":\k<cacheRead>,"cache_creation_input_tokens":\k<cacheWrite>,"cache_creation":\{[\w":,]*\},"type":"message"\}`;
const UNREAD_DETAILS = `(?:,"(?:stop_details|context_management)":(?:null|${anyObject(2)}))*`;

type RowGroup = 'parent' | 'before' | 'between' | 'uuid' | 'day' | 'clock';
type MessageGroup =
  'modelFirst' | 'id' | 'model' | 'text' | 'thinking' | 'callId' | 'tool' | 'args' | 'stopped' | 'diagnostics';
type UsageGroup = 'input' | 'cacheWrite' | 'cacheRead' | 'hourFirst' | 'output' | 'hour' | 'usOnly' | 'fast';

const [REPLY, AT] = compile<RowGroup | MessageGroup | UsageGroup>(
  ROW_START,
  raw`"message":\{(?:"model":${name('modelFirst')},)?"id":${name('id')},(?:"type":"message",)?"role":"assistant",`,
  raw`(?:"model":${name('model')},)?"content":\[\{(?:${BLOCK})\}\],`,
  '"stop_reason":(?:null|"(?<stopped>[a-z])[a-z_]*"),(?:"stop_(?:sequence|details)":null,)*',
  raw`"usage":\{"input_tokens":${count('input')},"cache_creation_input_tokens":${count('cacheWrite')},`,
  `"cache_read_input_tokens":${count('cacheRead')}(?:${cacheWrites('hourFirst')})?,"output_tokens":${count('output')}`,
  raw`(?:,"(?:output_tokens_details|server_tool_use)":\{[\w":,]*\})*(?:,"service_tier":"\w*")?`,
  raw`(?:${cacheWrites('hour')})?(?:,"inference_geo":"(?:(?<usOnly>us)|\w*)")?`,
  raw`(?:,"iterations":\[(?:${ONLY_ITERATION})?\])?(?:,"speed":"(?:(?<fast>fast)|\w*)")?(?:,"fallback_credit":null)?\}`,
  raw`${UNREAD_DETAILS}(?:,"diagnostics":(?:null|(?<diagnostics>${anyObject(2)}))${UNREAD_DETAILS})?\},`,
  raw`(?:"(?:toolInputStreamMs|apiBlockIndex)":\d+,)*"requestId":"[\w-]+",(?:"requestRef":"[\w-]+",)?`,
  `(?<between>[^{]*?)"type":"assistant",${ID_AND_TIME}`,
);

/** Most calls' arguments are never looked at. */
class LazyToolUse implements ToolUse {
  constructor(
    readonly id: string | null,
    readonly name: string | null,
    readonly inputChars: number,
    private readonly args: RawJson,
  ) {}

  get input(): JsonObject {
    return asObject(this.args.value);
  }
}

const envelopes = new EnvelopeParser('type', 'requestId');

function usageIn(match: RegExpExecArray): Usage {
  return {
    input: numberIn(match[AT.input]),
    output: numberIn(match[AT.output]),
    cacheRead: numberIn(match[AT.cacheRead]),
    cacheWrite: numberIn(match[AT.cacheWrite]),
    cacheWrite1h: numberIn(match[AT.hour] ?? match[AT.hourFirst]),
    isFast: match[AT.fast] !== undefined,
    isUsOnly: match[AT.usOnly] !== undefined,
  };
}

function replyIn(match: RegExpExecArray): Reply | undefined {
  const args = match[AT.args];
  const diagnostics = match[AT.diagnostics];
  const chars = jsonCharsIn(args ?? match[AT.text] ?? match[AT.thinking]);
  if (chars === undefined) return undefined;
  return {
    messageId: nameToKeep(match[AT.id]),
    model: nameToKeep(match[AT.model] ?? match[AT.modelFirst]),
    hasRequestId: true,
    hasStopped: match[AT.stopped] !== undefined,
    usage: usageIn(match),
    iterations: NONE,
    missReason: diagnostics ? missReasonOf(parseJson(decoded(diagnostics))) : null,
    textChars: match[AT.text] ? chars : 0,
    thinkingChars: match[AT.thinking] ? chars : 0,
    calls: args
      ? [new LazyToolUse(nameToKeep(match[AT.callId]), nameToKeep(match[AT.tool]), chars, new RawJson(args))]
      : NONE,
  };
}

/** Reads a line of a response without building its text, or the many fields that say nothing. */
export function skimReply(line: Line): Entry | undefined {
  const { text } = line;
  const match = REPLY.exec(text);
  const origin = match && envelopes.parse(match[AT.before], match[AT.between], text.slice(match[0].length))?.origin;
  if (!origin) return undefined;
  const time = timeAt(match[AT.day], match[AT.clock]);
  const reply = replyIn(match);
  return reply && new SkimmedEntry(line, match[AT.uuid], match[AT.parent], time, origin, { type: 'assistant', reply });
}
