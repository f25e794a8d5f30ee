import path from 'node:path';
import { digest } from '../support/digest.ts';
import { DAY_MS } from '../support/format.ts';
import { HOOKS, loadedIn, PROJECTS } from './cast.ts';
import { filler, TranscriptBuilder } from './transcript-builder.ts';

const MODELS = { opus: 'claude-opus-5-6', sonnet: 'claude-sonnet-5-6', haiku: 'claude-haiku-5-5' };
const DAYS = 35;
const COMMANDS = [
  'npm test',
  'npm test',
  'git status',
  'git diff',
  'gh pr view',
  'rg TODO src',
  'cat package.json',
  'sleep 20',
];

/** Numbers from 0 to 1 that are the same for the same seed. */
function randomFrom(seed: string): () => number {
  let drawn = 0;
  return () => Number.parseInt(digest(`${seed} ${++drawn}`).slice(0, 8), 16) / 2 ** 32;
}

/** One made-up session and its subagents: number `index` of `total`, spread over the five weeks before `endsAt`. */
export function demoSession(home: string, index: number, total: number, endsAt: number): TranscriptBuilder[] {
  const random = randomFrom(String(index));
  const pick = <T>(choices: readonly T[]): T => choices[Math.floor(random() * choices.length)] as T;
  const times = (most: number, step: () => void): void => {
    for (let left = Math.ceil(random() * most); left > 0; left -= 1) step();
  };
  const output = (typicalChars: number): string => filler('', Math.round(typicalChars * (0.1 + random() ** 4 * 6)));
  const project = PROJECTS[index % 4] ?? PROJECTS[0];
  const loaded = loadedIn(home, project);
  const sessionId = digest(`session ${index}`);
  const startedAt = Math.round(endsAt - DAYS * DAY_MS * (1 - (index + random() / 2) / total));
  const main = new TranscriptBuilder({
    sessionId,
    cwd: path.join(home, 'code', project),
    version: '2.1.358',
    model: MODELS.opus,
    startedAt,
  });
  const transcripts = [main];

  function shell(by: TranscriptBuilder): void {
    const command = pick(COMMANDS);
    const isError = command === 'npm test' && random() < 0.35;
    by.call(
      'Bash',
      { command },
      {
        result: (isError ? 'Exit code 1\n' : '') + output(command === 'git diff' ? 5000 : 1200),
        isError,
        ms: /test|sleep/.test(command) ? 20_000 : 300,
      },
    );
  }

  function code(by: TranscriptBuilder): void {
    times(3, () => by.call('Read', { file_path: 'src/index.ts' }, { result: output(4000) }));
    if (random() < 0.1) by.call('Edit', {}, { result: 'String to replace not found in file.', isError: true });
    by.call('Edit').hook('PostToolUse:Edit', HOOKS.format, 350 + Math.round(random() * 300));
    if (random() < 0.4)
      by.call(
        'Write',
        {},
        {
          meanwhile: () =>
            by.hook('PreToolUse:Write', HOOKS.guard, 4, { type: 'hook_non_blocking_error', exitCode: 127 }),
        },
      );
    shell(by);
  }

  function research(by: TranscriptBuilder): void {
    by.call('WebSearch', {}, { result: output(2500), ms: 6000 }).call(
      'WebFetch',
      {},
      { result: output(3000), ms: 4000 },
    );
  }

  function delegate(): void {
    const [input, model, work] = pick([
      [{ subagent_type: 'builder' }, MODELS.opus, code],
      [{ subagent_type: 'builder' }, MODELS.opus, code],
      [{ subagent_type: 'linter' }, MODELS.haiku, shell],
      [{ subagent_type: 'general-purpose' }, MODELS.opus, pick([code, research])],
      [{ subagent_type: 'general-purpose', model: 'sonnet' }, MODELS.sonnet, research],
      [{ subagent_type: 'Explore' }, MODELS.opus, shell],
    ] as const);
    transcripts.push(
      main.delegate(input, model, (child) => {
        child.startup({ ...loaded, agents: undefined });
        times(5, () => work(child));
      }),
    );
  }

  main.prompt('Take the next ticket.').startup(loaded);
  const work = pick([code, code, code, shell, research, delegate]);
  times(6, () => work(main));
  if (work === code && random() < 0.6) times(2, delegate);
  if (work !== shell) {
    if (random() < 0.5) main.call('Skill', { skill: pick(['write-tests', 'code-review']) });
    if (random() < 0.3) main.call('ToolSearch').call('mcp__github__get_issue', {}, { result: output(2000), ms: 900 });
    if (random() < 0.2) main.call('AskUserQuestion', {}, { ms: 90_000 }).call('ReportFindings');
    if (project === 'payments')
      main.call('Skill', { skill: 'ledger:month-end' }).call('mcp__plugin_ledger_accounts__balance');
  }
  main.say().hook('Stop', HOOKS.stop, 2500 + Math.round(random() * 2000));
  if (index % 9 === 0)
    main
      .wait(40 * 60_000)
      .prompt('<command-message>changelog</command-message>\n<command-name>/changelog</command-name>')
      .say();
  return transcripts;
}
