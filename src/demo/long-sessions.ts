import path from 'node:path';
import { compactsAt } from '../catalog/compaction.ts';
import { parseModel } from '../catalog/models.ts';
import { digest } from '../support/digest.ts';
import { DAY_MS } from '../support/format.ts';
import { HOOKS, loadedIn, MODELS, VERSION } from './cast.ts';
import { diceFor } from './dice.ts';
import { filler, TranscriptBuilder } from './transcript-builder.ts';

const MINUTE_MS = 60_000;
const COMPACTS_AT = compactsAt(parseModel(MODELS.opus), VERSION, null);

/** A working day in one conversation, told in turns and breaks. */
class LongSession {
  readonly main: TranscriptBuilder;
  private readonly dice: ReturnType<typeof diceFor>;

  constructor(home: string, project: string, daysAgo: number, endsAt: number) {
    const sessionId = digest(`long session ${daysAgo}`);
    const startedAt = endsAt - daysAgo * DAY_MS + 9 * 60 * MINUTE_MS;
    const cwd = path.join(home, 'code', project);
    this.dice = diceFor(sessionId);
    this.main = new TranscriptBuilder({ sessionId, cwd, version: VERSION, model: MODELS.opus, startedAt });
    this.main.prompt('Move the checkout to the new API.').startup(loadedIn(home, project, daysAgo));
  }

  private edit(): void {
    const { main, dice } = this;
    const written = filler('', Math.round(300 + dice.random() ** 2 * 4000));
    main.replyTokens = 150 + Math.round(written.length / 2.8);
    main.call('Edit', { new_string: written }).hook('PostToolUse:Edit', HOOKS.format, 450);
    main.replyTokens = 150;
  }

  turns(count: number): this {
    const { main, dice } = this;
    for (let turn = 0; turn < count; turn += 1) {
      if (main.context > COMPACTS_AT) main.compact();
      dice.times(3, () => main.call('Read', { file_path: 'src/checkout.ts' }, { result: dice.output(1600) }));
      dice.times(3, () => this.edit());
      main.call('Bash', { command: 'npm test' }, { result: dice.output(2600), ms: 20_000 });
      main.say(filler('', 400)).hook('Stop', HOOKS.stop, 3500);
      main.wait((1 + dice.random() * 2) * MINUTE_MS).prompt(filler('Now the next part. ', 300));
    }
    return this;
  }

  pause(minutes: number): this {
    this.main.wait(minutes * MINUTE_MS);
    return this;
  }

  hitLimit(): this {
    this.main.refuse().wait(MINUTE_MS).prompt('Go on.').refuse();
    return this;
  }
}

/** The few sessions that cost the most: they fill their context, lose their cache over breaks, and hit a limit. */
export function longSessions(home: string, endsAt: number): TranscriptBuilder[] {
  return [
    new LongSession(home, 'storefront', 19, endsAt).turns(34).pause(50).turns(16).pause(25).turns(10),
    new LongSession(home, 'payments', 4, endsAt).turns(40).pause(45).turns(22).hitLimit().pause(110).turns(20),
  ].map(({ main }) => main.say());
}
