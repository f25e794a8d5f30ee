import path from 'node:path';
import { type Inquiry, openInquiry } from '../evidence/evidence.ts';
import { losses } from '../gather/losses.ts';
import { storedProjects } from '../gather/projects.ts';
import { projectOf } from '../setup/project-root.ts';
import { type Database, IN_MEMORY, type Store, withStore } from '../store/database.ts';
import { folderKey } from '../store/projects.ts';
import { UsageError, UserError } from '../support/errors.ts';
import { baseName, list } from '../support/format.ts';
import { tuneEngine } from '../support/tune-engine.ts';
import { findTranscripts } from '../transcript/find-files.ts';
import type { Options } from './options.ts';
import { configDirsOf, databaseFile, ingestWithProgress } from './workspace.ts';

/** The stored project that a path or a folder name stands for. */
async function findProject(db: Database, wanted: string, isRedacted = false): Promise<string> {
  // An unset shell variable must not stand for the current folder.
  if (wanted.trim() === '') throw new UsageError('The project’s name is empty.');
  const projects = await storedProjects(db);
  const keys = [wanted, projectOf(path.resolve(wanted))].map(folderKey);
  const exact = projects.find((project) => keys.includes(folderKey(project)));
  const [match, ...others] = exact
    ? [exact]
    : projects.filter((project) => baseName(project).normalize() === wanted.normalize());
  if (isRedacted && (match === undefined || others.length > 0))
    throw new UsageError('--project needs the real path of a stored project. Leave --redact out to see them.');
  if (match === undefined)
    throw new UsageError(
      `No stored session is in project ${wanted}. The projects are ${list(projects, 12) || 'none'}.`,
    );
  if (others.length > 0) throw new UsageError(`${wanted} could be ${[match, ...others].join(' or ')}. Give its path.`);
  return match;
}

export interface OpenHistory {
  store: Store;
  /** Runs `use` on one state of the database. */
  examine: <T>(use: (inquiry: Inquiry) => Promise<T>) => Promise<T>;
}

/** Ingests what is new, unless told not to, and hands over the history joined to today's setup. */
export async function withHistory<T>(
  options: Options & { skipIngest?: boolean },
  use: (history: OpenHistory) => Promise<T>,
): Promise<T> {
  const { since = null, until = null } = options;
  if (since !== null && until !== null && since >= until) throw new UsageError('--since is after --until.');

  function open(database: string, configDirs: [string, ...string[]], skipIngest: boolean): Promise<T> {
    return withStore(database, async (store) => {
      const { db } = store;
      const scan = skipIngest ? findTranscripts(configDirs) : await ingestWithProgress(store, configDirs);
      if (!(await db.selectFrom('transcripts').select('id').limit(1).executeTakeFirst())) {
        const [loss] = await losses(store);
        if (loss)
          throw new UserError(
            `${loss.file} is no transcript: line ${loss.line} is not a whole JSON record. No other history was found; try --demo for a generated one.`,
          );
        const folders = list(
          configDirs.map((dir) => path.join(dir, 'projects')),
          10,
        );
        throw new UserError(
          `No Claude Code history was found in ${folders}. Name another folder with --config-dir, or try --demo for a generated history.`,
        );
      }
      const project = options.project === undefined ? null : await findProject(db, options.project, options.redact);
      tuneEngine();
      const gather = (): Promise<Inquiry> => openInquiry(store, scan, { since, until, project }, configDirs);
      return use({ store, examine: (examine) => store.read(async () => examine(await gather())) });
    });
  }

  if (!options.demo) return open(databaseFile(options), configDirsOf(options), options.skipIngest ?? false);
  const { withDemoHome } = await import('../demo/demo-home.ts');
  return withDemoHome((configDir) => open(IN_MEMORY, [configDir], false));
}
