import { memoize } from '../support/collections.ts';
import type { Habit } from './facts.ts';

/** The start of a command tells what it is; the rest is often a long heredoc. */
const LOOK_AT_CHARS = 400;
const TOKEN =
  /#.*|&&|\|\||\d?>&\d|2>\S*|<<-?|>>|[;|&\n<>()]|(?:"(?:\\[\s\S]|[^"\\])*"?|'[^']*'?|\$\([^)]*\)?|\\[\s\S]|[^\s;|&<>()"'\\])+/g;
/** Nesting that the pattern above cannot follow. Past it, a word of some value could pass for a program. */
const TOO_DEEP = /\$\((?![^()"'`]*\))|\$\{(?![^{}"'`\s]*\})|`|\$'|@["']|=[(\s]|<[<(]/;
const SEPARATORS = new Set(['&&', '||', ';', '|', '&', '\n', '(', ')']);
const ASSIGNMENT = /^\$?[A-Za-z_][\w:]*\+?=/;
const WRAPPERS = new Set('sudo time env exec nohup command then do else ! {'.split(' '));
const PREAMBLES = new Set(
  'cd export set unset source . [ [[ test if for while until echo done fi continue break }'.split(' '),
);
const HABIT_PROGRAMS = new Set(['sleep', 'cat', 'head', 'sed']);
const INTERPRETERS = /^(?:(?:ba|z)?sh|node|bun|deno|tsx|npx|uvx?|python[\d.]*|ruby|perl|pwsh|powershell)$/;
const SCRIPT = /\.(?:sh|bash|[cm]?[jt]s|py|rb|pl|ps1|cmd)$/;

/** The simple commands of a command line, each as its words from the program on. It ends at a program that `settles`. */
function simpleCommands(command: string, settles: (program: string) => boolean = () => false): string[][] {
  const commands: string[][] = [];
  const start = command.slice(0, LOOK_AT_CHARS);
  const tooDeep = TOO_DEEP.exec(start);
  const text = tooDeep ? start.slice(0, tooDeep.index + tooDeep[0].length) : start;
  let words: string[] | undefined;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(text)?.[0]; token !== undefined; token = TOKEN.exec(text)?.[0]) {
    if (token.startsWith('#')) continue;
    if (SEPARATORS.has(token)) {
      words = undefined;
    } else if (words) {
      words.push(token);
    } else if (!ASSIGNMENT.test(token) && !WRAPPERS.has(token)) {
      words = [token];
      commands.push(words);
      if (settles(token)) break;
    }
  }
  return commands;
}

/** A file name with no folder. Anything that could be a secret, or is no name at all, gives null. */
function baseName(word: string | undefined): string | null {
  // A quoted word that is no path is a value, such as one that PowerShell pipes on.
  if (word === undefined || word.includes('://') || /^["'][^/\\]*$/.test(word)) return null;
  const name = word.replace(/["']/g, '').replace(/^.*[/\\]/, '');
  const looksRandom = /(?=[\w-]*\d)[\w-]{20}|\d\D*\d\D*\d\D*\d\D*\d/.test(name);
  return /^[\p{L}_][\p{L}\p{N}_.+-]{0,47}$/u.test(name) && !looksRandom ? name : null;
}

function mainCommand(commands: string[][]): string[] {
  return (
    commands.find((words) => !PREAMBLES.has(words[0] ?? '')) ??
    commands.findLast(([program]) => program === 'echo' || program === 'cd') ??
    []
  );
}

function habitOf(commands: string[][]): Habit | null {
  const work = commands.filter((words) => words[0] !== 'cd');
  const program = work[0]?.[0] ?? '';
  if (!HABIT_PROGRAMS.has(program)) return null;
  const words = work[0]?.slice(1) ?? [];
  if (program === 'sleep')
    return Number.parseFloat(words[0] ?? '') >= 5 || /^\d+[mh]$/.test(words[0] ?? '') ? 'sleep' : null;
  // Scratch files and logs are the shell's own business, and several files at once are beyond Read and Edit.
  if (
    work.length > 1 ||
    commands.flat().some((word) => /^["']?\/(?:private\/)?(?:tmp|dev|proc|var)\/|\.log\b|[*$]\S*$/.test(word))
  )
    return null;
  const files = words.filter((word) => !/^(?:-|\+?\d+$|2>)/.test(word));
  if (program === 'sed' && words[0]?.startsWith('-i'))
    return files.filter((word) => word !== "''").length === 2 ? 'shell-edit' : null;
  if (words.includes('>') || words.includes('>>'))
    return program === 'cat' && words.includes('<<') ? 'shell-edit' : null;
  const readsOneFile =
    program === 'cat' || program === 'head'
      ? files.length === 1
      : program === 'sed' && /^-n ["']?\d+,\d+p["']? \S+$/.test(words.join(' '));
  return readsOneFile ? 'shell-read' : null;
}

const programName = memoize(baseName);
const tellsAll = (program: string): boolean => !PREAMBLES.has(program) && !HABIT_PROGRAMS.has(program);

export function classifyCommand(command: string): { program: string | null; habit: Habit | null } {
  const commands = simpleCommands(command, tellsAll);
  return { program: programName(mainCommand(commands)[0]), habit: habitOf(commands) };
}

/** A hook's program or script. Arguments, variables and addresses may hold secrets, so they are left out. */
export function hookProgram(command: string): string | null {
  if (/^https?:\/\//.test(command)) return 'http';
  const [first, ...words] = mainCommand(simpleCommands(command));
  const program = baseName(first);
  // A hook with a status message is recorded under that sentence.
  if (/^[A-Z][a-z]+$/.test(first ?? '')) return null;
  if (program === null || !INTERPRETERS.test(program)) return program;
  const script = baseName(words.find((word) => !word.startsWith('-') && word !== 'run'));
  return script !== null && SCRIPT.test(script) ? script : program;
}
