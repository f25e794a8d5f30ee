import { charsPerToken } from '../catalog/models.ts';
import { isMcpTool } from '../catalog/tools.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { RECENT_DAYS } from '../evidence/history.ts';
import { type Charged, ledger } from '../evidence/ledger.ts';
import { startupCosts } from '../evidence/startup-costs.ts';
import { isFresh, isSchema, type Loadout, type Transcript } from '../evidence/transcript.ts';
import type { LoadedPart } from '../gather/startup-parts.ts';
import { count, median, memoize, ranked, sum } from '../support/collections.ts';
import { about, baseName, counted, DAY_MS, date, iso, lastSegments } from '../support/format.ts';
import { tokenImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const GROWN = { factor: 1.5, tokens: 1000 };
/** A hook's output differs from run to run, so its size is the median of this many. */
const HOOK_SAMPLES = 3;
const FILES: readonly string[] = ['instructions', 'memory'];

const gathers = { ledger };

/** The client's own parts grow with its updates, and a listed skill or agent is too short to grow this much. */
const usersParts = memoize(({ parts }: Loadout) =>
  parts.filter(
    (part) => [...FILES, 'hook', 'mcp-instructions'].includes(part.kind) || (isSchema(part) && isMcpTool(part.name)),
  ),
);

interface Sighting {
  session: Transcript;
  part: LoadedPart;
}

/** One hook may print something else in each project. */
const keyOf = ({ kind, name }: LoadedPart, { project }: Transcript): string =>
  `${kind} ${name} ${kind === 'hook' ? project : ''}`;

function growthOf(sightings: readonly Sighting[]) {
  const { session, part } = sightings.at(-1) as Sighting;
  const samples = part.kind === 'hook' ? HOOK_SAMPLES : 1;
  if (sightings.length < 2 * samples) return null;
  const sizeOf = (some: readonly Sighting[]): number => median(some.map((one) => one.part.chars)) ?? 0;
  const [charsBefore, chars] = [sizeOf(sightings.slice(0, samples)), sizeOf(sightings.slice(-samples))];
  const rate = charsPerToken(session.firstModel)[isSchema(part) ? 'schema' : 'prose'];
  const isGrown = (size: number): boolean =>
    size >= charsBefore * GROWN.factor && (size - charsBefore) / rate >= GROWN.tokens;
  if (!isGrown(chars)) return null;
  const lastSmall = sightings.slice(0, -samples).findLastIndex((one) => !isGrown(one.part.chars));
  const grown = sightings.slice(lastSmall + 1).find((one) => isGrown(one.part.chars)) as Sighting;
  const [tokensBefore, tokens] = [Math.round(charsBefore / rate), Math.round(chars / rate)];
  return { session, part, charsBefore, tokensBefore, tokens, grewAt: grown.session.startedAt };
}

function run({ ledger: books }: Gathered<typeof gathers>, { history, isOrdinary }: Evidence) {
  const end = Math.min(history.now, history.period?.to ?? 0);
  const sessions = books.accounts
    .map(({ transcript }) => transcript)
    .filter((one) => one.kind === 'session' && isFresh(one) && isOrdinary(one))
    .filter(({ startedAt }) => startedAt <= end && startedAt >= end - RECENT_DAYS * DAY_MS);
  const byPart = new Map<string, Sighting[]>();
  for (const session of sessions)
    for (const part of usersParts(session.loadout))
      byPart.getOrInsert(keyOf(part, session), []).push({ session, part });
  const newestOf = new Map(sessions.map((session) => [session.project, session]));

  const rows = [...byPart].flatMap(([key, sightings]) => {
    const growth = growthOf(sightings);
    // One that its project's newest session lacks is gone.
    if (!growth?.session.shown || newestOf.get(growth.session.project) !== growth.session) return [];
    const { session, part, charsBefore, tokensBefore, tokens, grewAt } = growth;
    const sameAs = ({ transcript }: Charged) =>
      usersParts(transcript.loadout).some((one) => keyOf(one, transcript) === key);
    const carrying = books.shown.filter((account) => account.transcript.startedAt >= grewAt && sameAs(account));
    const usd = sum(startupCosts(carrying), ({ loadout, usdOf }) => {
      const own = loadout.parts.find(({ kind, name }) => kind === part.kind && name === part.name);
      return own ? usdOf(own, Math.max(0, own.chars - charsBefore)) : 0;
    });
    const { kind, name } = part;
    return { kind, name, project: session.project, tokensBefore, tokens, grewAt: iso(grewAt), usd: usd || null };
  });
  return {
    startupGrowth: {
      since: iso(sessions[0]?.startedAt),
      sessionsWithInstructions: count(sessions, ({ loadout }) => loadout.kinds.has('instructions')),
      parts: ranked(
        rows,
        ({ tokens, tokensBefore }) => tokens - tokensBefore,
        ({ name }) => name,
      ),
    },
  };
}

type Data = DataOf<typeof run>;
type Grown = Data['startupGrowth']['parts'][number];

function nameOf({ kind, name }: Grown): string {
  if (FILES.includes(kind)) return lastSegments(name, 2);
  if (kind === 'hook') return `The output of the ${baseName(name)} hook`;
  return kind === 'mcp-instructions' ? `The text of the ${name} server` : `The schema of ${name}`;
}

function findings({ startupGrowth: { parts } }: Data): Finding[] {
  return parts.map((part) => {
    const { kind, name, tokens, tokensBefore, grewAt, usd } = part;
    const isFile = FILES.includes(kind);
    return {
      title: `${nameOf(part)} has grown`,
      evidence: `from about ${about(tokensBefore)} to ${about(tokens)} tokens, since ${date(grewAt)}`,
      unit: 'tokens',
      value: tokens - tokensBefore,
      savedUsd: usd,
      impact: tokenImpact(tokens - tokensBefore),
      advice: isFile
        ? 'Every request carries it. Move what only some tasks need into a skill, or into a rule with "paths:"; Claude then sees it only when it applies.'
        : 'Every request carries it. Shorten it where it is yours, or switch it off in projects that do not need it.',
      locations: isFile ? { File: { file: name } } : undefined,
    };
  });
}

const NONE = 'No instruction file, hook output or MCP text has grown by half and by 1,000 tokens';
const UNKNOWN = 'It cannot be told: too few recent sessions record their instruction files.';

export const startupGrowth: Audit<Data> = {
  id: 'startup-growth',
  question: 'What has grown?',
  gathers,
  run,
  answer({ startupGrowth: { since, sessionsWithInstructions, parts } }) {
    const [most] = parts;
    if (!most) return sessionsWithInstructions < 2 || !since ? UNKNOWN : `${NONE} since ${date(since)}.`;
    const others = parts.length > 1 ? `; ${counted(parts.length - 1, 'other part')} grew too` : '';
    return `${nameOf(most)} has grown from about ${about(most.tokensBefore)} to ${about(most.tokens)} tokens since ${date(most.grewAt)}${others}.`;
  },
  findings,
  tables: {
    startupGrowth: table({
      caption: 'Parts that have grown',
      empty: `${NONE}.`,
      rows: (data: Data) => data.startupGrowth.parts,
      columns: {
        name: ['Part', 'path'],
        kind: ['Kind', 'text'],
        tokensBefore: ['Tokens before', 'number'],
        tokens: ['Tokens now', 'number'],
        grewAt: ['Since', 'date'],
        usd: ['Cost of the growth', 'usd'],
      },
    }),
  },
};
