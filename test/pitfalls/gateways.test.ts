import { expect, test } from 'vitest';
import { Home, MODELS } from '../support/home.ts';

const use = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
const withoutRequestIds = (transcript) => {
  for (const row of transcript.rows) delete row.requestId;
  return transcript;
};

test('usage that comes only with the last line of a response belongs to one request', () => {
  const home = new Home();
  const session = home.session().prompt('Go');
  session.reply([use('a')], { id: 'm', stop_reason: null, usage: { input_tokens: 0, output_tokens: 0 } }).result('a');
  session.reply([use('b')], { id: 'm', usage: { input_tokens: 20_000, output_tokens: 9 } }).result('b');
  const { coverage, startup } = home.save(withoutRequestIds(session)).audit();
  expect([coverage.requests, startup[0].tokens]).toEqual([1, 20_000]);
});

test('a reply whose call alone is repeated as progress counts once, with no request id', () => {
  const home = new Home();
  const session = home.session().prompt('Go');
  const run = withoutRequestIds(
    session.delegate({}, MODELS.haiku, (child) =>
      child.reply([{ type: 'text', text: 'Reading.' }, use('a')]).result('a'),
    ),
  );
  const callLine = run.rows[2];
  callLine.timestamp = new Date(Date.parse(callLine.timestamp) + 10).toISOString();
  session.row({ type: 'progress', data: { type: 'agent_progress', agentId: run.setting.agentId, message: callLine } });
  expect(home.save(session, run).audit().coverage.requests).toBe(3);
});
