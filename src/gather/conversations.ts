import { type Expression, type RawBuilder, sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import { NO_TOKENS } from '../catalog/tokens.ts';
import {
  type Addition,
  type Call,
  type Conversation,
  conversationOf,
  LARGE_RESULT_CHARS,
} from '../ledger/conversation.ts';
import { type PricedRequest, priced } from '../ledger/priced-request.ts';
import type { Flag, MissReason } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

type Size = number | null;

/** The rows of one transcript as one JSON text of tuples. Crossing from SQLite row by row takes several times as long. */
function tuplesOf(table: string, columns: RawBuilder<unknown>): RawBuilder<string> {
  return sql`(select json_group_array(json_array(${columns})) from ${sql.table(table)} where transcriptId = transcripts.id)`;
}

/** The index gives them in order already, which SQL does not promise and which makes sorting free. */
function inOrder<Tuple extends [Size, ...unknown[]], Row>(json: string, rowOf: (tuple: Tuple) => Row): Row[] {
  return (JSON.parse(json) as Tuple[]).sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0)).map(rowOf);
}

/** Every column costs time on each of a history's requests, so the flags share one. */
const FLAG = { side: 1, fast: 2, usOnly: 4, compacted: 8, copied: 16, shown: 32 };

const requestColumns = (shown: Expression<unknown>) =>
  sql`position, position - at, model, input, output, cacheRead, cacheWrite, cacheWrite1h, missReason, textChars,
    thinkingChars, side + 2 * fast + 4 * usOnly + 8 * (compacted is 1) + 16 * copied + 32 * ${shown}`;
// biome-ignore format: as in the list above
type RequestTuple = [number, number, string | null, number, number, number, number, number, MissReason | null, Size,
  Size, flags: number];

function requestOf(row: RequestTuple): PricedRequest {
  const flags = row[11];
  return priced({
    role: flags & FLAG.side ? 'side' : 'request',
    position: row[0],
    at: row[0] - row[1],
    model: parseModel(row[2]),
    input: row[3],
    output: row[4],
    cacheRead: row[5],
    cacheWrite: row[6],
    cacheWrite1h: row[7],
    searches: 0,
    fast: flags & FLAG.fast ? 1 : 0,
    usOnly: flags & FLAG.usOnly ? 1 : 0,
    compacted: (flags & FLAG.compacted) > 0,
    missReason: row[8],
    textChars: row[9],
    thinkingChars: row[10],
    copied: (flags & FLAG.copied) > 0,
    shown: (flags & FLAG.shown) > 0,
  });
}

const callColumns = (shown: Expression<unknown>) =>
  sql`position, tool, target, inputChars, resultChars, pictures, fileId, line, ${shown},
    iif(resultChars >= ${LARGE_RESULT_CHARS} or pictures, id, null)`;
type CallTuple = [Size, string, string | null, Size, Size, Size, Size, Size, shown: Flag, string | null];

function callOf(row: CallTuple): Call {
  return {
    position: row[0],
    tool: row[1],
    target: row[2],
    inputChars: row[3],
    resultChars: row[4],
    pictures: row[5],
    fileId: row[6],
    line: row[7],
    shown: row[8] === 1,
    largeId: row[9],
  };
}

const ADDITION_COLUMNS = sql`position, source, name, chars`;
type AdditionTuple = [number, Addition['source'], string, number];

function additionOf([position, source, name, chars]: AdditionTuple): Addition {
  return { position, source, name, chars };
}

/** Every stored conversation, whatever the filter, with each of its requests priced. */
export async function conversations({ db, shown }: Scope): Promise<Conversation[]> {
  const rows = await db
    .selectFrom('transcripts')
    .select([
      'id',
      tuplesOf('requests', requestColumns(shown())).as('requests'),
      tuplesOf('calls', callColumns(shown())).as('calls'),
      tuplesOf('additions', ADDITION_COLUMNS).as('additions'),
    ])
    .orderBy('key')
    .execute();
  const searches = await db
    .selectFrom('calls')
    .select(['transcriptId', 'position', 'at', 'searches', sql<Flag>`${shown()}`.as('shown')])
    .where(sql<boolean>`searches > 0 and not copied`)
    .execute();
  const searchesIn = Map.groupBy(searches, ({ transcriptId }) => transcriptId);

  return rows.map(({ id, requests, calls, additions }) => {
    const billed = inOrder(requests, requestOf);
    const fees = searchesIn.get(id) ?? [];
    const askedAt = new Map(
      fees.length > 0 ? billed.filter(({ role }) => role === 'request').map((one) => [one.position, one]) : [],
    );
    for (const { position, at, searches: count, shown: isShown } of fees) {
      const asker = askedAt.get(position ?? 0);
      if (asker)
        billed.push(
          priced({ ...asker, ...NO_TOKENS, role: 'searches', at, searches: count ?? 0, shown: isShown === 1 }),
        );
    }
    return conversationOf(id, billed, () => ({
      calls: inOrder(calls, callOf),
      additions: inOrder(additions, additionOf),
    }));
  });
}
