import { COMMON_PROGRAMS } from '../catalog/programs.ts';
import { memoize } from '../support/collections.ts';
import type { Habit } from './facts.ts';
import { type CommandLine, simpleCommands } from './shell-syntax.ts';

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(' '));

/** The shell's own steps on the way to a program. */
const PREAMBLES = setOf('cd pushd popd export set unset source . [ test for continue break exit true :');
/** These print nothing of their own, or only a heading. */
const ASIDES = setOf('echo printf mkdir sleep');
const WRAPPERS = setOf('sudo env exec nohup command timeout');
/** A variable, or a time limit. */
const WRAPPERS_OWN_WORD = /^\w+=.|^\d+[smh]?$/;
const HABIT_PROGRAMS = setOf('cat head sed');
const SHELL = /^(?:ba|da|z)?sh$/;
const INTERPRETER = /^(?:node|bun|deno|tsx|npx|uvx?|python[\d.]*|ruby|perl|pwsh|powershell)(?:\.exe)?$/;
const SCRIPT = /\.(?:sh|bash|[cm]?[jt]s|py|rb|pl|ps1|cmd)$/;

/** A file name with no folder. Anything that could be a secret, or is no name at all, gives null. */
function baseName(word: string | undefined): string | null {
  if (word === undefined || /:\/\/|=|^-/.test(word)) return null;
  const name = word.replace(/["']/g, '').replace(/^.*[/\\]/, '');
  const looksRandom = /(?=[\w-]*\d)[\w-]{20}|\d\D*\d\D*\d\D*\d\D*\d/.test(name);
  return /^[\p{L}_][\p{L}\p{N}_.+-]{0,47}$/u.test(name) && !looksRandom ? name : null;
}

/** The command that a wrapper runs. Past an option, which may take a value, only the wrapper is certain. */
function unwrapped(words: string[]): string[] {
  if (!WRAPPERS.has(words[0] ?? '')) return words;
  const start = words.findIndex((word, index) => index > 0 && !WRAPPERS_OWN_WORD.test(word));
  return /^[^-]/.test(words[start] ?? '') ? unwrapped(words.slice(start)) : words;
}

const isAside = (program: string): boolean => PREAMBLES.has(program) || ASIDES.has(program);

/** The first command that does real work. An aside stands in only where nothing else can have run. */
function mainCommand({ commands, isComplete }: CommandLine): string[] {
  const main = commands.find(({ words }) => !isAside(words[0] ?? ''));
  if (main) return unwrapped(main.words);
  const all = commands.map(({ words }) => words);
  if (!isComplete || all.flat().some((word) => word.includes('$('))) return [];
  return all.findLast(([program = '']) => ASIDES.has(program) || program === 'cd') ?? [];
}

function habitOf({ commands, isComplete }: CommandLine): Habit | null {
  const work = commands.filter(({ words }) => words[0] !== 'cd');
  const program = work[0]?.words[0] ?? '';
  if (!work[0] || (program !== 'sleep' && !HABIT_PROGRAMS.has(program))) return null;
  const { redirections } = work[0];
  const words = work[0].words.slice(1);
  if (program === 'sleep')
    return Number.parseFloat(words[0] ?? '') >= 5 || /^\d+[mh]$/.test(words[0] ?? '') ? 'sleep' : null;
  const isHeredoc = redirections.includes('<<');
  if (work.length > 1 || !(isComplete || isHeredoc)) return null;
  const written = redirections.flatMap((redirection) => /^>+\s*(.*)/.exec(redirection)?.[1] ?? []);
  // Scratch files and logs are the shell's own business, and several files at once are beyond Read and Edit.
  const isBeyondTools = (word: string): boolean =>
    /^["']?\/(?:private\/)?(?:tmp|dev|proc|var)\/|\.log\b|[*$]\S*$/.test(word);
  if (written.some(isBeyondTools) || commands.some((command) => command.words.some(isBeyondTools))) return null;
  const files = words.filter((word) => !/^(?:-|\+?\d+$)/.test(word));
  if (program === 'sed' && words[0]?.startsWith('-i'))
    return files.filter((word) => word !== "''").length === 2 ? 'shell-edit' : null;
  if (written.length > 0) return program === 'cat' && isHeredoc ? 'shell-edit' : null;
  const readsOneFile = program === 'sed' ? /^-n ["']?\d+,\d+p["']? \S+$/.test(words.join(' ')) : files.length === 1;
  return readsOneFile ? 'shell-read' : null;
}

/** To PowerShell a word in quotes is a value, even one that looks like a path. */
const programName = memoize((word: string | undefined) => (/^(["']).*\1$/s.test(word ?? '') ? null : baseName(word)));
const tellsAll = (program: string): boolean =>
  !isAside(program) && !HABIT_PROGRAMS.has(program) && !WRAPPERS.has(program);

export function classifyCommand(command: string): { program: string | null; habit: Habit | null } {
  const line = simpleCommands(command, tellsAll);
  return { program: programName(mainCommand(line)[0]), habit: habitOf(line) };
}

/** The script that a shell or an interpreter is given. Any other option may take code or a value. */
function scriptOf(program: string, words: string[]): string | null {
  const isShell = SHELL.test(program);
  if (!isShell && !INTERPRETER.test(program)) return null;
  const harmless = isShell ? /^-[elux]+$/ : /^(?:run|-[uy]|--no-[\w-]+|--quiet|--script|--allow-\w+|-NoProfile|-File)$/;
  const word = words.find((next) => !harmless.test(next)) ?? '';
  const script = baseName(word);
  return script !== null && (isShell || SCRIPT.test(script)) ? script : null;
}

/** A hook with a status message or a prompt is recorded under that sentence. */
const SENTENCE = /^(?:\p{Lu}\p{L}*(?:\s|$)|(?:\p{L}+,? ){4}\p{L})/u;

/** A hook's program or script. Arguments, variables and addresses may hold secrets, so they are left out. */
export function hookProgram(command: string): string | null {
  if (/^https?:\/\//.test(command)) return 'http';
  // The client records `args` without quotes, so nothing after the first program can be trusted to be a command.
  const main = simpleCommands(command, () => false).commands.find(({ words: [first = ''] }) => !PREAMBLES.has(first));
  const [first, ...words] = unwrapped(main?.words ?? []);
  const program = baseName(first);
  if (program === null || (SENTENCE.test(command) && !COMMON_PROGRAMS.includes(program))) return null;
  return scriptOf(program, words) ?? program;
}
