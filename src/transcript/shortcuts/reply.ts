import { asName, asObject, type JsonObject } from '../../json.ts';
import { type Entry, NONE, type Reply, type ToolUse, type Usage } from '../entry.ts';
import { anyObject, EnvelopeParser, ID, ID_AND_TIME, parsePiece, ROW_START, TEXT, timeAt } from './layout.ts';

const { raw } = String;

const COUNT = raw`(0|[1-9]\d{0,11})`;
const BLOCK = [
  `"type":"text","text":${TEXT}`,
  `"type":"thinking","thinking":${TEXT},"signature":${TEXT}`,
  `"type":"tool_use","id":${ID},"name":${ID},"input":(${anyObject(4)})(?:,"caller":${anyObject(0)})?`,
].join('|');
const CACHE_WRITES = raw`(?:,"cache_creation":\{(?:"ephemeral_5m_input_tokens":\d+,)?"ephemeral_1h_input_tokens":${COUNT}(?:,"ephemeral_5m_input_tokens":\d+)?\})?`;
const ONLY_ITERATION = raw`\{"input_tokens":\k<input>,"output_tokens":\d+,"cache_read_input_tokens":\k<read>,"cache_creation_input_tokens":\k<write>,"cache_creation":\{[^{}]*\},"type":"message"\}`.replace('k<input>','10').replace('k<write>','11').replace('k<read>','12');
const USAGE = [
  raw`\{"input_tokens":${COUNT},"cache_creation_input_tokens":${COUNT},"cache_read_input_tokens":${COUNT}`,
  `${CACHE_WRITES},"output_tokens":${COUNT}`,
  raw`(?:,"(?:output_tokens_details|server_tool_use)":\{[^{}]*\})*(?:,"service_tier":"\w*")?${CACHE_WRITES}`,
  raw`(?:,"inference_geo":"(\w*)")?(?:,"iterations":\[(?:${ONLY_ITERATION})?\])?(?:,"speed":"(\w*)")?(?:,"fallback_credit":null)?\}`,
].join('');
const REPLY = new RegExp(
  [
    ROW_START,
    raw`\{(?:"model":${ID},)?"id":${ID},(?:"type":"message",)?"role":"assistant",(?:"model":${ID},)?`,
    raw`"content":\[\{(?:${BLOCK})\}\],`,
    `"stop_reason":(?:null|"([a-z])[a-z_]*"),(?:"stop_(?:sequence|details)":null,)*"usage":${USAGE}`,
    raw`(?:,"(?:stop_details|diagnostics|context_management)":(?:null|${anyObject(2)}))*\},`,
    raw`(?:"(?:toolInputStreamMs|apiBlockIndex)":\d+,)*"requestId":"[\w-]+",(?:"requestRef":${TEXT},)?`,
    `([^{]*?)"type":"assistant",${ID_AND_TIME}`,
  ].join(''),
);

/** Most calls' arguments are never looked at. */
class LazyCall implements ToolUse {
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

export function skimReply(bytes: Buffer): Entry | undefined {
  const line = bytes.toString('latin1');
  const match = REPLY.exec(line);
  const envelope = match && envelopes.parse(match[2] ?? '', match[18] ?? '', line.slice(match[0].length));
  if (!envelope) return undefined;
  const usage: Usage = {
    input: Number(match[10]),
    output: Number(match[14]),
    cacheRead: Number(match[12]),
    cacheWrite: Number(match[11]),
    cacheWrite1h: Number(match[15] ?? match[13] ?? 0),
    isFast: match[17] === 'fast',
    isUsOnly: match[16] === 'us',
  };
  const reply: Reply = {
    messageId: asName(match[4]),
    model: asName(match[5] ?? match[3]),
    hasRequestId: true,
    hasStopped: match[9] !== undefined,
    usage,
    iterations: NONE,
    calls: match[8] === undefined ? NONE : [new LazyCall(asName(match[6]), asName(match[7]), match[8])],
  };
  return {
    type: 'assistant',
    uuid: asName(match[19]),
    parentUuid: asName(match[1]),
    time: timeAt(match[20] ?? '', match[21] ?? ''),
    origin: envelope.origin,
    reply,
    results: NONE,
    fields: envelope.fields,
  };
}
