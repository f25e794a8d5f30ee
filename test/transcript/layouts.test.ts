import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { callsOf, Home, jsonl, MODELS, named, TOOLS } from '../support/home.ts';

const edits = (child) => child.call('Edit');

test('client 1.0: parallel inline subagents are told apart and tied to their calls', () => {
  const home = new Home();
  const main = home.session({ version: '1.0.71' }).prompt('Hi');
  const spawn = (id, prompt, model) => ({
    type: 'tool_use',
    id,
    name: 'Task',
    input: { prompt, model, subagent_type: id },
  });
  main.reply([spawn('first', 'One'), spawn('second', 'Two', 'haiku')]);
  const inline = (prompt, model, tool) => {
    const { rows } = home
      .session({ ...main.setting, model, agentId: prompt })
      .prompt(prompt)
      .call(tool)
      .say();
    return rows.map(({ agentId, ...row }) => row);
  };
  const [one, two] = [inline('One', MODELS.opus, 'Edit'), inline('Two', MODELS.haiku, 'WebFetch')];
  main.rows.push(...one.flatMap((row, index) => [row, two[index]]));
  const result = home.save(main.result('first').result('second').say()).audit();
  expect(callsOf(result)).toEqual({ Agent: 2, Edit: 1, WebFetch: 1 });
  expect(result.subagents.byType).toMatchObject([
    { agentType: 'first', cause: 'inherited', leaks: 1 },
    { agentType: 'second', cause: 'per-call', mechanical: 0 },
  ]);
});

test('client 2.0: flat agent files count, and warm-up and compaction helpers only pay', () => {
  const home = new Home();
  const main = home.session({ version: '2.0.50' }).prompt('Hi');
  const child = main.delegate({}, MODELS.opus, edits);
  const helper = (agentId, prompt) =>
    String(
      home
        .session({ ...main.setting, agentId })
        .prompt(prompt)
        .say(),
    );
  home.save(main).write({
    '.claude/projects/p/agent-1.jsonl': String(child),
    '.claude/projects/p/agent-2.jsonl': helper('2', 'Warmup'),
    '.claude/projects/p/s/subagents/agent-acompact-3.jsonl': helper('acompact-3', 'Summarise'),
  });
  expect(home.audit().coverage).toMatchObject({ sessions: 1, subagents: 1, requests: 5 });
});

/** A session of a client that repeats each row of a subagent as progress. */
function sessionWithCopies(home, work) {
  const main = home.session({ version: '2.1.40' }).prompt('Hi');
  const child = main.delegate({}, MODELS.opus, work);
  for (const { type, message, requestId, uuid, timestamp } of child.rows) {
    main.row({
      type: 'progress',
      data: {
        message: { type, message, requestId, uuid, timestamp },
        type: 'agent_progress',
        agentId: child.setting.agentId,
      },
    });
  }
  return { main, child };
}

test('calls that the parent copied as progress count once, with or without the child file', () => {
  const home = new Home();
  const { main, child } = sessionWithCopies(home, edits);
  expect(home.save(main).audit().coverage).toMatchObject({ subagents: 1, toolCalls: 2, requests: 3 });
  expect(home.save(child).audit().coverage).toMatchObject({ subagents: 1, toolCalls: 2, requests: 3 });
});

test.each([
  ['main', 'child'],
  ['child', 'main'],
])("a copied call is shown in the subagent's own file, when %s is read before %s", (first, second) => {
  const home = new Home();
  const files = sessionWithCopies(home, (child) => child.call('Bash', {}, { result: 'Exit code 1', isError: true }));
  home.save(files[first]).ok('ingest');
  expect(home.save(files[second]).audit().failures).toMatchObject([{ file: home.fileOf(files.child), line: 2 }]);
});

test('a workflow agent is found beside its journal, with the type from its meta file', () => {
  const home = new Home();
  const main = home.session().prompt('Hi').call('Workflow').say();
  const folder = `.claude/projects/p/${main.setting.sessionId}/subagents/workflows/wf_1`;
  home.save(main).write({
    [`${folder}/agent-w.jsonl`]: String(edits(home.session({ ...main.setting, agentId: 'w' }).prompt('Part'))),
    [`${folder}/agent-w.meta.json`]: { agentType: 'worker', model: MODELS.opus, modelNotNamed: true },
    [`${folder}/journal.jsonl`]: 'not a transcript\n',
  });
  const { coverage, subagents } = home.audit();
  expect(coverage).toMatchObject({ subagents: 1, damagedLines: 0 });
  expect(subagents.byType).toMatchObject([{ agentType: 'worker', cause: 'inherited', leaks: 1 }]);
});

test('a run whose file was never seen has its model from the result, and no guessed work', () => {
  const home = new Home();
  const main = home.session().prompt('Hi');
  const child = main.delegate({}, MODELS.opus, edits);
  rmSync(home.save(main, child).fileOf(child));
  expect(home.audit().subagents.byFamily).toMatchObject([
    { family: 'opus', runs: 1, mechanical: 0, delegating: 0, workUnknown: 1, leaks: 0, usd: null },
  ]);
});

test('listings are folded: repeats add nothing, and late ones are loaded but not part of the first request', () => {
  const home = new Home();
  const loaded = { tools: TOOLS, skills: { one: 100 } };
  const main = home
    .session()
    .prompt('Hi')
    .startup(loaded)
    .startup(loaded)
    .say()
    .startup({ skills: { one: 300, late: 50 } });
  const result = home.save(main).audit();
  expect(result.startup[0].parts.filter(({ kind }) => kind === 'skill')).toMatchObject([{ name: 'one', chars: 100 }]);
  expect(named(result.skills, 'late').loadedSessions).toBe(1);
});

test('a description with a list in it stays one skill, and deferred entries of a request shape are not loaded', () => {
  const home = new Home();
  const main = home
    .session()
    .prompt('Hi')
    .attach({ type: 'skill_listing', content: '- one: Steps\n- first: do\n- two', names: ['one', 'two'] });
  const tools = [{ name: 'Bash' }, { name: 'Later', defer_loading: true }];
  const shape = {
    type: 'api-request-shape',
    sessionId: main.setting.sessionId,
    shape: { system: [{ text: 'Be brief.' }], tools },
  };
  home.write({ '.claude/projects/p/s.jsonl': jsonl([...main.rows, shape, main.say().rows.at(-1)]) });
  expect(
    home
      .audit()
      .startup[0].parts.slice(0, 4)
      .map(({ name, chars }) => [name, chars]),
  ).toEqual([
    ['one', 24],
    ['two', 5],
    ['system prompt', 9],
    ['Bash', 15],
  ]);
});
