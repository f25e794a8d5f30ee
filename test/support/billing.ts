/** Writes requests with exactly the usage that a test names. */

export const usageOf = ({ read = 0, written = 0, hour = false, input = 0, output = 100 }) => ({
  input_tokens: input,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
  cache_creation: { ephemeral_1h_input_tokens: hour ? written : 0 },
  output_tokens: output,
});

export function bill(session, usage, { blocks = [{ type: 'text', text: 'Done.' }], ...message } = {}) {
  return session.reply(blocks, { usage: usageOf(usage), ...message });
}

export function billCall(session, usage, name, result, { input = {}, ...message } = {}) {
  const id = session.newId('toolu_');
  return bill(session, usage, { blocks: [{ type: 'tool_use', id, name, input }], ...message }).result(id, { result });
}

export const total = (rows) => rows.reduce((sum, { usd }) => sum + usd, 0);
