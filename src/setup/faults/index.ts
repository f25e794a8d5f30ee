import { existsSync } from 'node:fs';
import path from 'node:path';
import { memoize, unique } from '../../support/collections.ts';
import { number, quoted } from '../../support/format.ts';
import { allProfiles, type Installation, type Profile } from '../inventory.ts';
import { markdownFiles } from '../layout.ts';
import { ancestry } from '../project-root.ts';
import { listSetting } from '../settings.ts';
import { CHECKED_KEYS } from '../settings-schema.ts';
import { type Fault, fault } from './fault.ts';
import { type DefinitionKind, faultsInFrontmatter, KEYS } from './frontmatter.ts';
import { faultsInFile, faultsInServers } from './in-file.ts';
import { repeatedInstructions } from './instructions.ts';
import { type Seen, weakSwitches } from './switches.ts';
import { weakVariables } from './variables.ts';

/** The client's own words, of which mends are made. */
export const MEND_WORDS: readonly string[] = [
  ...[...CHECKED_KEYS.keys()].flatMap((key) => key.split('.')),
  ...Object.values(KEYS).flatMap((keys) => Object.entries(keys).flat(2)),
  ...['ENABLE_TOOL_SEARCH', 'autoCompactWindow', 'bashOutputMaxChars', 'name-only', 'true'],
];

const INSTRUCTION_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];

function faultsInDefinitions({ configDir, everywhere }: Installation, profiles: Profile[]): Fault[] {
  const roots = unique([
    configDir,
    ...profiles.flatMap(({ folders }) => folders.map((folder) => path.join(folder, '.claude'))),
  ]);
  const skills = unique(
    profiles.flatMap((profile) => profile.skills.filter(({ owner }) => owner === 'user' || owner === 'project')),
  );
  const filesIn = (folder: string) => roots.flatMap((root) => markdownFiles(path.join(root, folder)));
  const check = (kind: DefinitionKind, found: { file: string }[]): Fault[] =>
    found.flatMap(({ file }) => faultsInFrontmatter(file, kind, everywhere.version));
  return [...check('agent', filesIn('agents')), ...check('skill', skills), ...check('rule', filesIn('rules'))];
}

function faultsInInstructions(configDir: string, profiles: Profile[]): Fault[] {
  const filesIn = memoize((folder: string) =>
    INSTRUCTION_FILES.map((name) => path.join(folder, name)).filter(existsSync),
  );
  return profiles.flatMap(({ folders: [project], settings }) => {
    if (project === undefined || listSetting(settings, 'claudeMdExcludes').length > 0) return [];
    const files = unique([configDir, ...ancestry(project).reverse()].flatMap(filesIn));
    return (files.length > 1 ? repeatedInstructions(files) : []).map(({ file, sameAs, chars, isWhole }) =>
      fault({
        file,
        key: 'instructions',
        reason: 'repeated-instructions',
        intended: !isWhole,
        detail: `${number(chars)} characters repeat ${quoted(sameAs)}.`,
      }),
    );
  });
}

/** Every fault in the configuration that holds in these places, each once. It needs no history. */
export function findFaults(
  installation: Installation,
  profiles: Profile[] = allProfiles(installation),
  seen?: Seen,
): Fault[] {
  const faults = [
    ...unique(profiles.flatMap(({ settings }) => settings)).flatMap((file) =>
      faultsInFile(file, installation.everywhere.version),
    ),
    ...profiles.flatMap((profile) => [...weakSwitches(profile, seen), ...weakVariables(profile)]),
    ...unique(profiles.flatMap(({ folders }) => folders)).flatMap((folder) =>
      faultsInServers(path.join(folder, '.mcp.json')),
    ),
    ...faultsInDefinitions(installation, profiles),
    ...faultsInInstructions(installation.configDir, profiles),
  ];
  const once = new Map<string, Fault>();
  for (const found of faults) {
    const id = JSON.stringify([found.file, found.line, found.key, found.name, found.reason]);
    // What one place may intend is not mended for the others.
    if (!once.get(id)?.intended) once.set(id, found);
  }
  return [...once.values()];
}
