import type { Evidence } from '../evidence/evidence.ts';
import { configFaults } from '../evidence/faults.ts';
import { isMendOf } from '../plan/kinds/fix-setting.ts';
import { makePlan } from '../plan/plan.ts';
import { describeFault, EFFECT_WORDS, effectOf } from '../setup/faults/fault.ts';
import { allProfiles } from '../setup/inventory.ts';
import { count, unique } from '../support/collections.ts';
import { counted, lastSegments, list } from '../support/format.ts';
import { tokenImpact } from './advice-wording.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';

const gathers = { plan: makePlan };

function run({ plan }: Gathered<typeof gathers>, evidence: Evidence) {
  // Two config folders can share a project, and with it a file.
  const all = new Map([...configFaults(evidence).values()].flat().map((fault) => [JSON.stringify(fault), fault]));
  const faults = [...all.values()].map((fault) => {
    const { mend, ...told } = fault;
    const action = mend ? plan.actions.find((proposed) => isMendOf(fault, proposed)) : undefined;
    return { ...told, decision: action?.decision ?? null, savedTokens: action?.savedTokens ?? null };
  });
  const files = new Map(
    evidence.installations.flatMap(allProfiles).flatMap(({ settings }) => settings.map((file) => [file.path, file])),
  );
  const mendsIn = (file: string): string[] =>
    faults.flatMap((fault) => (fault.file === file ? (fault.decision ?? []) : []));
  return {
    settingsFiles: count([...files.values()], ({ text }) => text !== ''),
    ignoredSettings: [...files.values()].flatMap(({ path: file, problem }) =>
      problem ? { file, ...problem, decisions: mendsIn(file) } : [],
    ),
    weakSettings: faults.filter((fault) => effectOf(fault) !== 'voids-file'),
  };
}

type Data = DataOf<typeof run>;
type Weak = Data['weakSettings'][number];

function ignoredFinding({ file, line, reason, decisions }: Data['ignoredSettings'][number]): Finding {
  return {
    title: `The client ignores ${lastSegments(file, 3)}`,
    evidence: `line ${line}: ${reason}`,
    unit: 'faults',
    fault: 'settings-ignored',
    value: 1,
    impact: 'all of it is off',
    advice: `Mend line ${line}. Settings must be strict JSON, and one fault switches the whole file off, with any deny rules and hooks in it.`,
    locations: { Settings: { file, line } },
    ...(decisions.length > 0 && { actions: decisions }),
  };
}

/** One finding for a fault, in however many files it is. */
function weakFinding(alike: Weak[]): Finding {
  const [first] = alike as [Weak];
  const { file, line, key, name, savedTokens } = first;
  const backfires = effectOf(first) === 'backfires';
  const actions = unique(alike.flatMap(({ decision }) => decision ?? []));
  return {
    title: `A setting ${EFFECT_WORDS[effectOf(first)]}: ${name ? `${name} in ${key}` : key}`,
    evidence: `in ${list(
      alike.map((fault) => fault.file ?? 'this shell’s environment'),
      2,
    )}`,
    unit: 'faults',
    value: backfires ? 2 : 1,
    impact: savedTokens ? tokenImpact(savedTokens) : backfires ? 'requests grow' : 'it is ignored',
    advice: describeFault(first),
    ...(file !== null && { locations: { File: { file, line } } }),
    ...(actions.length > 0 && { actions }),
  };
}

export const settings: Audit<Data> = {
  id: 'settings',
  question: 'Do your settings do what they seem to?',
  isUnfiltered: true,
  gathers,
  run,
  answer({ settingsFiles, ignoredSettings, weakSettings: weak }) {
    if (ignoredSettings.length > 0)
      return `No: the client ignores ${counted(ignoredSettings.length, 'settings file')} whole, deny rules included.`;
    const mistakes = count(weak, ({ intended }) => !intended);
    if (mistakes > 0)
      return `Not all: ${counted(mistakes, 'setting does nothing or backfires', 'settings do nothing or backfire')}.`;
    if (weak.length > 0)
      return `They do, but ${counted(weak.length, 'choice has', 'choices have')} an effect that you may not expect.`;
    return settingsFiles > 0
      ? `As far as can be told: no fault was found in ${counted(settingsFiles, 'settings file')}.`
      : 'No settings file was found to check.';
  },
  findings({ ignoredSettings, weakSettings }) {
    const mistakes = Map.groupBy(
      // What repeated instructions cost is a finding of its own.
      weakSettings.filter(({ intended, reason }) => !intended && reason !== 'repeated-instructions'),
      ({ reason, key, name, detail }) => `${reason} ${key} ${name} ${detail}`,
    );
    return [...ignoredSettings.map(ignoredFinding), ...[...mistakes.values()].map(weakFinding)];
  },
  tables: {
    ignoredSettings: table({
      caption: 'Files that the client ignores',
      empty: 'No settings file is ignored.',
      rows: (data: Data) => data.ignoredSettings,
      columns: { file: ['File', 'path'], line: ['Line', 'number'], reason: ['Why', 'prose'] },
    }),
    weakSettings: table({
      caption: 'Settings that save nothing or backfire',
      empty: 'No setting is known to save nothing or to backfire.',
      rows: (data: Data) => data.weakSettings.map((row) => ({ ...row, effect: describeFault(row) })),
      columns: {
        key: ['Setting', 'text'],
        name: ['Entry', 'text'],
        effect: ['Effect', 'prose'],
        file: ['File', 'path'],
      },
    }),
  },
};
