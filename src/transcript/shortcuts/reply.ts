import type { JsonObject } from '../../json.ts';
import { anyObject, Envelope, ID, ID_AND_TIME, parsePiece, ROW_START, TEXT } from './layout.ts';

const { raw } = String;

const COUNT = raw`(0|[1-9]\d*)`;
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
    `"stop_reason":(?:null|${ID}),(?:"stop_(?:sequence|details)":null,)*"usage":${USAGE}`,
    raw`(?:,"(?:stop_details|diagnostics|context_management)":(?:null|${anyObject(2)}))*\},`,
    raw`(?:"(?:toolInputStreamMs|apiBlockIndex)":\d+,)*"requestId":${ID},(?:"requestRef":${TEXT},)?`,
    `([^{]*?)"type":"assistant",${ID_AND_TIME}`,
  ].join(''),
);

/** Most calls' arguments are never looked at. */
class LazyCall {
  readonly type = 'tool_use';

  constructor(
    readonly id: string,
    readonly name: string | undefined,
    private readonly inputJson: string,
  ) {}

  get input(): unknown {
    return parsePiece(this.inputJson);
  }
}

const envelope = new Envelope();

export function skimReply(bytes: Buffer): JsonObject | undefined {
  const line = bytes.toString('latin1');
  const match = REPLY.exec(line);
  const row = match && envelope.open(match[2] ?? '', match[19] ?? '', line.slice(match[0].length));
  if (!row) return undefined;
  row.parentUuid = match[1];
  row.message = {
    id: match[4],
    model: match[5] ?? match[3],
    content: match[6] === undefined ? undefined : [new LazyCall(match[6], match[7], match[8] ?? '')],
    stop_reason: match[9],
    usage: {
      input_tokens: Number(match[10]),
      cache_creation_input_tokens: Number(match[11]),
      cache_read_input_tokens: Number(match[12]),
      output_tokens: Number(match[14]),
      cache_creation: { ephemeral_1h_input_tokens: Number(match[15] ?? match[13] ?? 0) },
      inference_geo: match[16],
      speed: match[17],
    },
  };
  row.requestId = match[18];
  row.type = 'assistant';
  row.uuid = match[20];
  row.timestamp = match[21];
  return row;
}
