import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { asObject, type JsonObject, parseJson } from '../support/json.ts';

export type ReplyBlock = { type: 'text'; text: string } | { type: 'tool_use'; id: string; name: string; input: object };

/** With `inputTokens`, the client takes its context to be that large. */
export type Reply = ReplyBlock[] | { blocks: ReplyBlock[]; inputTokens: number };

export interface Stub {
  url: string;
  close(): void;
}

let replies = 0;

function stream(response: ServerResponse, request: JsonObject, requestChars: number, reply: Reply): void {
  const { blocks, inputTokens } = Array.isArray(reply)
    ? { blocks: reply, inputTokens: Math.ceil(requestChars / 3) }
    : reply;
  const id = `stub_${process.pid}_${Date.now()}_${++replies}`;
  const usage = { input_tokens: inputTokens, output_tokens: 1 };
  const events = [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, content: [], usage },
    },
    ...blocks.flatMap((block, index) => [
      {
        type: 'content_block_start',
        index,
        content_block: block.type === 'text' ? { ...block, text: '' } : { ...block, input: {} },
      },
      {
        type: 'content_block_delta',
        index,
        delta:
          block.type === 'text'
            ? { type: 'text_delta', text: block.text }
            : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
      },
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn' },
      usage,
    },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': `req_${id}` });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

/** Stands in for the Messages API on loopback. Headers carry credentials, and are never looked at. */
export async function startStub(reply: (request: JsonObject) => Reply): Promise<Stub> {
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => '');
    if (incoming.method !== 'POST' || !/^\/v1\/messages(?:\?|$)/.test(incoming.url ?? ''))
      return void response.writeHead(404).end();
    const request = asObject(parseJson(body));
    stream(response, request, body.length, reply(request));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
