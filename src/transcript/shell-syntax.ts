/*
 * A full parser of Bash takes longer than reading the transcripts does. This knows only a plain subset, which
 * PowerShell splits alike, and stops at the first thing outside it: past that, an argument could pass for a program.
 */

const VARIABLE = String.raw`\$(?![({['])(?!\$[({])|\$\{\w+(?::?-[\w./~$-]*)?\}`;
const SUBSTITUTION = String.raw`\$\((?![^)]*\bcase\b)[^(){}"'\x60\\#<[\n]*\)`;
const ESCAPED = String.raw`\\[^"\n]`;
const DOUBLE_QUOTED = String.raw`"(?:[^"\x60$\\\u201c-\u201e]|${ESCAPED}|${VARIABLE}|${SUBSTITUTION})*"`;
const SINGLE_QUOTED = String.raw`'[^'\u2018-\u201b]*'`;
const PLAIN = String.raw`[^\s;|&<>(){}"'\x60$\\@\u2018-\u201e]|@(?!["'])`;
const WORD = `(?!#)(?:${PLAIN}|${DOUBLE_QUOTED}|${SINGLE_QUOTED}|\\\\[^\\s"']|${VARIABLE}|${SUBSTITUTION})+`;
const END_OF_WORD = String.raw`(?=[ \t\n;|&<>)]|$)`;

const KEYWORDS = 'if|then|elif|else|fi|while|until|do|done|time';
const OTHER_KEYWORDS = 'case|select|coproc|function';

const sticky = (source: string): RegExp => new RegExp(source, 'y');
const BLANK = sticky(String.raw`(?:[ \t]|\\\n|#[^\n]*)*`);
const SEPARATOR = sticky(String.raw`&&|\|\||;(?![;&])|\||&(?!>)|\n|\)`);
const REDIRECTION = sticky(String.raw`(?:\d?(?:>>|>&|>|<(?![<#&>]))|&>>?)[ \t]*${WORD}${END_OF_WORD}`);
const HEREDOC = sticky('<<(?!<)');
const ARGUMENT = sticky(WORD + END_OF_WORD);
const ASSIGNMENT = sticky(String.raw`[A-Za-z_]\w*\+?=${WORD}${END_OF_WORD}|\$env:\w+ *= *${WORD}(?= *[;\n])`);
/** What may stand before a command. A condition is skipped whole, since `&&` does not end it. */
const OPENER = sticky(
  String.raw`(?:${KEYWORDS}|!|\{|\})${END_OF_WORD}|\((?!\()|` +
    String.raw`\[\[(?: +(?:&&|\|\||(?!\]\])${WORD}))+ +\]\]${END_OF_WORD}`,
);
const STARTS_OTHER_SYNTAX = new RegExp(String.raw`^(?:${OTHER_KEYWORDS}|\[\[)$|^[^/]*=|^\w+\[`);
/** Most lines open with their program. */
const PLAIN_START = new RegExp(String.raw`^(?!(?:${KEYWORDS}|${OTHER_KEYWORDS}) )[a-z][\w-]*(?= )`);

/** The start of a command tells what it is; the rest is often a long script. */
const LOOK_AT_CHARS = 1000;

export interface SimpleCommand {
  /** As written, from the program on. */
  words: string[];
  /** Each with its target, and `<<` for a here-document. */
  redirections: string[];
}

export interface CommandLine {
  commands: SimpleCommand[];
  /** False where more follows that was not understood, or not asked for. */
  isComplete: boolean;
}

/** The simple commands of a command line, up to the first program that `settles` the caller's question. */
export function simpleCommands(line: string, settles: (program: string) => boolean): CommandLine {
  const first = PLAIN_START.exec(line)?.[0];
  if (first && settles(first)) return { commands: [{ words: [first], redirections: [] }], isComplete: false };
  const text = line.slice(0, LOOK_AT_CHARS);
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand | undefined;
  let hasAssignment = false;
  let offset = 0;

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = offset;
    // What reaches the cut may be part of something longer.
    if (!pattern.test(text) || pattern.lastIndex === LOOK_AT_CHARS) return undefined;
    const taken = text.slice(offset, pattern.lastIndex);
    offset = pattern.lastIndex;
    return taken;
  }

  for (take(BLANK); offset < text.length; take(BLANK)) {
    if (take(SEPARATOR)) {
      [command, hasAssignment] = [undefined, false];
    } else if (command) {
      if (take(HEREDOC)) {
        command.redirections.push('<<');
        break;
      }
      const redirection = take(REDIRECTION);
      const word = redirection ?? take(ARGUMENT);
      if (!word) break;
      (redirection ? command.redirections : command.words).push(word);
    } else if (take(ASSIGNMENT)) {
      hasAssignment = true;
    } else if (hasAssignment || !take(OPENER)) {
      const program = take(ARGUMENT);
      if (!program || STARTS_OTHER_SYNTAX.test(program)) return { commands, isComplete: false };
      command = { words: [program], redirections: [] };
      commands.push(command);
      if (settles(program)) return { commands, isComplete: false };
    }
  }
  return { commands, isComplete: offset === line.length };
}
