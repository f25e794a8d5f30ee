import { type Expression, type RawBuilder, sql } from 'kysely';
import { parseModel } from '../catalog/models.ts';
import { type Addition, type Call, type Conversation, conversationOf } from '../ledger/conversation.ts';
import { type PricedRequest, priced } from '../ledger/priced-request.ts';
import { groupBy } from '../support/collections.ts';
import type { Flag, MissReason } from '../transcript/facts.ts';
import type { Scope } from './scope.ts';

type Size = number | null;

/** The rows of one transcript as one JSON text of tuples. Crossing from SQLite row by row takes several times as long. */
function tuplesOf(table: string, columns: string, shown: Expression<unknown> = sql`null`): RawBuilder<string> {
  return sql`(select json_group_array(json_array(${sql.raw(columns)}, shown)) from (select *, ${shown} as shown
    from ${sql.table(table)} where transcriptId = transcripts.id order by position))`;
}

const REQUEST_COLUMNS = `side, position, at, model, input, output, cacheRead, cacheWrite, cacheWrite1h, fast, usOnly,
  compacted, missReason, textChars, thinkingChars, copied`;
// biome-ignore format: as in the list above
type RequestTuple = [Flag, number, number, string | null, number, number, number, number, number, Flag, Flag,
  Flag | null, MissReason | null, Size, Size, Flag, shown: Flag];

function requestOf(row: RequestTuple): PricedRequest {
  return priced({
    role: row[0] ? 'side' : 'request',
    position: row[1],
    at: row[2],
    model: parseModel(row[3]),
    input: row[4],
    output: row[5],
    cacheRead: row[6],
    cacheWrite: row[7],
    cacheWrite1h: row[8],
    searches: 0,
    fast: row[9],
    usOnly: row[10],
    compacted: row[11] === 1,
    missReason: row[12],
    textChars: row[13],
    thinkingChars: row[14],
    copied: row[15] === 1,
    shown: row[16] === 1,
  });
}

const CALL_COLUMNS = 'position, tool, target, inputChars, resultChars, pictures, fileId, line';
type CallTuple = [Size, string, string | null, Size, Size, Size, Size, Size, shown: Flag];

function callOf([position, tool, target, inputChars, resultChars, pictures, fileId, line, shown]: CallTuple): Call {
  return { position, tool, target, inputChars, resultChars, pictures, fileId, line, shown: shown === 1 };
}

const ADDITION_COLUMNS = 'position, source, name, chars';
type AdditionTuple = [number, Addition['source'], string, number];

function additionOf([position, source, name, chars]: AdditionTuple): Addition {
  return { position, source, name, chars };
}

const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cacheWrite1h: 0 };

/** Every stored conversation, whatever the filter, with each of its requests priced. */
export async function conversations({ db, shown }: Scope): Promise<Conversation[]> {
  const rows = await db
    .selectFrom('transcripts')
    .select([
      'id',
      tuplesOf('requests', REQUEST_COLUMNS, shown()).as('requests'),
      tuplesOf('calls', CALL_COLUMNS, shown()).as('calls'),
      tuplesOf('additions', ADDITION_COLUMNS).as('additions'),
    ])
    .orderBy('key')
    .execute();
  const searches = await db
    .selectFrom('calls')
    .select(['transcriptId', 'position', 'at', 'searches', sql<Flag>`${shown()}`.as('shown')])
    .where(sql<boolean>`searches > 0 and not copied`)
    .execute();
  const searchesIn = groupBy(searches, ({ transcriptId }) => transcriptId);

  return rows.map(({ id, requests, calls, additions }) => {
    const billed = (JSON.parse(requests) as RequestTuple[]).map(requestOf);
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
      calls: (JSON.parse(calls) as CallTuple[]).map(callOf),
      additions: (JSON.parse(additions) as AdditionTuple[]).map(additionOf),
    }));
  });
}
