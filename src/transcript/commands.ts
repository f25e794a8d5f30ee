import { asName, asObject, parseJson } from '../support/json.ts';
import { addEvent, type Row, remember, rowId } from './conversation.ts';
import type { UseWithoutCall } from './facts.ts';

/** A skill's row opens with its message; a built-in command's, such as `/clear`, with its name. */
const COMMAND = /^\s*(<command-message>[^<]*<\/command-message>\s*)?<command-name>(\/?)([^<\n]+)<\/command-name>/;
/** In a terminal, a server's prompt goes by the server's name. */
const MCP_PROMPT = /^(.+):[^:]+ \(MCP\)$/;
const SLASH_WORD = /^\/([^\s/]+)(?:\s|$)/;
const FORK_LAUNCH = /<forked-skill-launch>(.*)<\/forked-skill-launch>\s*$/;
const COMMAND_OUTPUT = /^<local-command-std(?:out|err)>(?!Unknown )/;

export function addUse(row: Row, kind: UseWithoutCall, named: unknown): void {
  const name = asName(named);
  if (name !== null) addEvent(row, `${rowId(row)} ${name}`, kind, { name });
}

/** Reads a text that may be a typed command, or a skill that an agent preloads. True if it is. */
export function readCommand(row: Row, text: string): boolean {
  const { transcript, awaitedSkills } = row.conversation;
  const [, opensWithMessage, slash, named] = COMMAND.exec(text) ?? [];
  const name = asName(named);
  if (name === null) return false;
  const typed = opensWithMessage ? 'skill-typed' : 'command-typed';
  const server = MCP_PROMPT.exec(name)?.[1];
  if (server) addUse(row, 'server-reached', server);
  else addUse(row, !slash && transcript.agentId !== null ? 'skill-preloaded' : typed, name);
  if (opensWithMessage) remember(awaitedSkills, { name, callId: null });
  return true;
}

/** A skill that forks is recorded just as it was typed, like a prompt that happens to start with a slash. */
export function slashWordOf(text: string): string | null {
  return asName(SLASH_WORD.exec(text)?.[1]);
}

/** The client, and not the model, answers a skill that forks. `slashWord` is that of the prompt before. */
export function readForkedSkill(row: Row, answer: string, slashWord: string | null): void {
  // Only a built-in command's answer names its command.
  if (!COMMAND_OUTPUT.test(answer) || row.entry.fields.commandRun) return;
  const launch = asObject(parseJson(FORK_LAUNCH.exec(answer)?.[1] ?? 'null'));
  addUse(row, 'skill-forked', launch.skillName ?? slashWord);
}
