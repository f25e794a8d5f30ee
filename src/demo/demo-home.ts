import { mkdirSync, mkdtempDisposableSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { SUBAGENT_MODEL_VARIABLE } from '../catalog/client.ts';
import { startOfDay } from '../support/format.ts';
import { setupFiles } from './cast.ts';
import { longSessions } from './long-sessions.ts';
import { demoSession } from './sessions.ts';
import { slug, type TranscriptBuilder } from './transcript-builder.ts';

const SESSIONS = 64;
const SHOWN_HOME = '/home/demo';

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
}

function writeTranscripts(home: string, transcripts: readonly TranscriptBuilder[]): void {
  const files = transcripts.map((transcript) => [transcript.path, String(transcript)]);
  writeFiles(path.join(home, '.claude', 'projects'), Object.fromEntries(files));
}

/** Lays out a generated setup and a history of short sessions, which ends at the start of today. */
export function writeDemoHome(home: string, sessions = SESSIONS): void {
  writeFiles(home, setupFiles(home));
  const today = startOfDay(Date.now());
  for (let index = 0; index < sessions; index += 1) writeTranscripts(home, demoSession(home, index, sessions, today));
}

export async function withDemoHome<T>(use: (configDir: string) => Promise<T>): Promise<T> {
  using folder = mkdtempDisposableSync(path.join(tmpdir(), 'cc-tool-audit-'));
  const home = realpathSync(folder.path);
  // Nothing of this machine's own setup belongs in a demo.
  Object.assign(process.env, { CC_TOOL_AUDIT_MANAGED_DIR: path.join(home, 'managed'), [SUBAGENT_MODEL_VARIABLE]: '' });
  writeDemoHome(home);
  writeTranscripts(home, longSessions(home, startOfDay(Date.now())));
  return await use(path.join(home, '.claude'));
}

/** The temporary folder is gone once the audit is done, so the results name a made-up one. */
export function withDemoPaths<Data>(data: Data, configDir: string): Data {
  const home = path.dirname(configDir);
  return JSON.parse(JSON.stringify(data), (_, value) =>
    typeof value === 'string' ? value.replace(home, SHOWN_HOME).replace(slug(home), slug(SHOWN_HOME)) : value,
  );
}
