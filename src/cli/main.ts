import { withStore } from '../store/database.ts';
import { ingest } from '../store/ingest.ts';
import { sql } from 'kysely';
await withStore(process.argv[3]!, async (s) => { console.log(await ingest(s, { configDirs: [process.argv[2]!], projectOf: (c) => c, threads: process.env.T ? +process.env.T : undefined }), performance.now());
if (process.argv[4]) console.log((await sql`select (select count(*) from calls) c, count(*), sum(input), sum(output), sum(cacheRead), sum(cacheWrite) from requests`.execute(s.db)).rows) });
