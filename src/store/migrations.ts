import { type ColumnDataType, type CreateTableBuilder, type Kysely, sql } from 'kysely';

type Migration = (db: Kysely<unknown>) => Promise<void>;
type Table = CreateTableBuilder<string, string>;

/** Adds columns by name. One that ends in `?` may be null. */
function columns(type: ColumnDataType, names: string): (table: Table) => Table {
  return (table) =>
    names
      .split(' ')
      .reduce(
        (built, name) =>
          built.addColumn(name.replace('?', ''), type, (column) => (name.endsWith('?') ? column : column.notNull())),
        table,
      );
}

async function createFirstSchema(db: Kysely<unknown>): Promise<void> {
  const table = (name: string): Table => db.schema.createTable(name);
  const numbered = (name: string): Table => table(name).addColumn('id', 'integer', (column) => column.primaryKey());
  const facts = (name: string): Table =>
    table(name)
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .$call(columns('integer', 'transcriptId at'));
  const keyed = (built: Table, ...key: string[]): Table =>
    built.addPrimaryKeyConstraint('key', key).modifyEnd(sql`without rowid`);

  const tables = [
    numbered('files')
      .$call(columns('text', 'path configDir stamp?'))
      .$call(columns('integer', 'readerVersion unfinishedBytes offset line'))
      .$call(columns('text', 'fingerprint'))
      .addUniqueConstraint('onePerPath', ['path']),
    keyed(table('damage').$call(columns('integer', 'fileId line')).$call(columns('text', 'kind')), 'fileId', 'line'),
    table('readerStates')
      .addColumn('fileId', 'integer', (column) => column.primaryKey())
      .$call(columns('text', 'state')),
    numbered('startups').$call(columns('text', 'digest parts')).addUniqueConstraint('onePerDigest', ['digest']),
    numbered('transcripts')
      .$call(
        columns(
          'text',
          'key session agentId? project? cwd? version? entrypoint? model? firstRequest? lastRequest? agentType? spawnId? namedModel?',
        ),
      )
      .$call(
        columns(
          'integer',
          'helper secondHand openedAt? startedAt? endedAt? firstRequestAt? startupTokens? promptChars? startupId?',
        ),
      )
      .$call(columns('text', 'activity?'))
      .addUniqueConstraint('onePerKey', ['key']),
    keyed(table('transcriptFiles').$call(columns('integer', 'transcriptId fileId')), 'transcriptId', 'fileId'),
    facts('requests')
      .$call(columns('text', 'model?'))
      .$call(
        columns(
          'integer',
          'input output cacheRead cacheWrite cacheWrite1h finished fast usOnly advisor modelMs idleMs',
        ),
      ),
    facts('calls')
      .$call(columns('text', 'tool target? failure?'))
      .$call(columns('integer', 'resultChars? streak? waitMs fileId line')),
    facts('spawns')
      .$call(columns('text', 'agentType? requestedModel? parentModel? resolvedModel? agentId?'))
      .$call(columns('integer', 'completedAt?')),
    facts('hookRuns')
      .$call(columns('text', 'batch event subject? commandDigest? program?'))
      .$call(columns('integer', 'outcome durationMs? waitMs injectedChars')),
    facts('events').$call(columns('text', 'kind name?')).$call(columns('integer', 'durationMs? fileId line')),
    keyed(
      table('sightings').$call(columns('text', 'factId')).$call(columns('integer', 'transcriptId')),
      'factId',
      'transcriptId',
    ),
    numbered('applies').$call(columns('integer', 'appliedAt')).$call(columns('text', 'actions files')),
    keyed(table('kept').$call(columns('text', 'kind target file id')), 'kind', 'target', 'file'),
    keyed(table('forgotten').$call(columns('text', 'mark')).$call(columns('integer', 'at')), 'mark'),
    keyed(table('properties').$call(columns('text', 'name value')), 'name'),
  ];
  for (const built of tables) await built.execute();
  await sql`create index failedCalls on calls (transcriptId) where failure is not null`.execute(db);
  await db.schema.createIndex('transcriptsOfFile').on('transcriptFiles').column('fileId').execute();
  await sql`insert into properties values ('aliasSalt', hex(randomblob(16)))`.execute(db);

  const time = (column: string) => sql`strftime('%Y-%m-%dT%H:%M:%fZ', ${sql.ref(column)} / 1000.0, 'unixepoch')`;
  const owner = sql`t.project, t.session, t.agentId as agent_id`;
  const views = {
    v_calls: sql`select c.id, ${time('c.at')} as time, ${owner}, c.tool, c.target, c.failure, c.resultChars as result_chars, f.path as file, c.line
      from calls c join transcripts t on t.id = c.transcriptId left join files f on f.id = c.fileId`,
    v_requests: sql`select r.id, ${time('r.at')} as time, ${owner}, r.model, r.input, r.output, r.cacheRead as cache_read, r.cacheWrite as cache_write
      from requests r join transcripts t on t.id = r.transcriptId where not r.advisor`,
    v_hook_runs: sql`select ${time('h.at')} as time, ${owner}, h.event, h.subject, h.program, h.durationMs as duration_ms,
      json_array('ok', 'blocked', 'cancelled', 'failed', 'timeout') ->> h.outcome as outcome
      from hookRuns h join transcripts t on t.id = h.transcriptId`,
    v_startup_parts: sql`select ${time('t.startedAt')} as time, ${owner}, p.value ->> 0 as kind, p.value ->> 1 as name, p.value ->> 2 as chars, p.value ->> 3 as late
      from transcripts t join startups s on s.id = t.startupId, json_each(s.parts) p`,
  };
  for (const [name, query] of Object.entries(views)) await db.schema.createView(name).as(query).execute();
}

/** Append only: a released migration is never edited. A database's `user_version` is how many it has had. */
export const MIGRATIONS: readonly Migration[] = [createFirstSchema];
