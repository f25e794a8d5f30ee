import path from 'node:path';
import { digest } from '../support/digest.ts';
import { DAY_MS } from '../support/format.ts';
import { HOOKS, loadedIn, MODELS, PROJECTS, VERSION } from './cast.ts';
import { diceFor } from './dice.ts';
import { TranscriptBuilder } from './transcript-builder.ts';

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

/** One made-up session and its subagents: number `index` of `total`, spread over the five weeks before `endsAt`. */
export function demoSession(home: string, index: number, total: number, endsAt: number): TranscriptBuilder[] {
  const { random, pick, times, output } = diceFor(String(index));
  const project = PROJECTS[index % 4] ?? PROJECTS[0];
  const sessionId = digest(`session ${index}`);
  const startedAt = Math.round(endsAt - DAYS * DAY_MS * (1 - (index + random() / 2) / total));
  const loaded = loadedIn(home, project, (endsAt - startedAt) / DAY_MS);
  const main = new TranscriptBuilder({
    sessionId,
    cwd: path.join(home, 'code', project),
    version: VERSION,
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
