import { resultOf, runAudits } from '../../src/audits/result.ts';
import { demoSession } from '../../src/demo/sessions.ts';
import { openInquiry } from '../../src/evidence/evidence.ts';
import { ingest } from '../../src/ingest/ingest.ts';
import { DEFAULT_READ_OPTIONS } from '../../src/transcript/read-transcript.ts';
import { forkOf, START } from './home.ts';

/** For the many runs of a property test, and for the options that the command line does not have. */
export function ingestHome(store, home, { threads = 1, chunkBytes = 2 ** 16, ...read } = {}) {
  const options = { ...DEFAULT_READ_OPTIONS, chunk: Buffer.alloc(chunkBytes), ...read };
  return ingest(store, { configDirs: [home.path('.claude')], projectOf: (cwd) => cwd, threads, read: options });
}

export async function auditStore(store, home, scan) {
  const filter = { since: null, until: null, project: null };
  const evidence = await openInquiry(store, scan, filter, [home.path('.claude')]);
  return resultOf(await runAudits(evidence), { demo: false, redacted: false });
}

/** A small history with subagents, hooks, failures and a fork, as text by path. */
export function variedHistory(seed) {
  const transcripts = [seed, seed + 1].flatMap((index) => demoSession('/home/someone', index, 1000, START));
  const fork = forkOf(transcripts[0], `fork-${seed}`)
    .prompt('Go on. Ünïcödé 🙂')
    .call('Bash', { command: 'ls' }, { result: 'é\n"🙂"\\' })
    .say();
  return Object.fromEntries(
    [...transcripts, fork].map((transcript) => [`.claude/projects/${transcript.path}`, String(transcript)]),
  );
}
