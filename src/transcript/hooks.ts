import { memoize } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { asArray, asCount, asName, asObject, asText, asTexts, type JsonObject, parseJson } from '../support/json.ts';
import { addToContext } from './additions.ts';
import { charsOf, charsWithin } from './content.ts';
import { hasReplied, type Row, rowId } from './conversation.ts';
import { HOOK_OUTCOMES, type HookOutcome } from './facts.ts';
import { hookProgram } from './shell.ts';
import { addText } from './startup.ts';

const OUTCOMES = new Map<string, HookOutcome>([
  ['hook_success', 'ok'],
  ['hook_blocking_error', 'blocked'],
  ['hook_cancelled', 'cancelled'],
  ['hook_non_blocking_error', 'failed'],
  ['hook_error_during_execution', 'failed'],
]);
/** Plain output reaches the model only from these events. */
const EVENTS_THAT_INJECT = new Set(['SessionStart', 'UserPromptSubmit']);
const SHORTEST_DEFAULT_TIMEOUT_MS = 59_000;

export interface HookIdentity {
  commandDigest: string | null;
  program: string | null;
}

const identifyCommand = memoize(
  (command: string): HookIdentity => ({ commandDigest: digest(command), program: hookProgram(command) }),
);

/** How a hook is known, in transcripts and in settings alike, without keeping its command. */
export function identifyHook(command: string, isPrompt: boolean): HookIdentity {
  if (command === '') return { commandDigest: null, program: null };
  if (isPrompt) return { commandDigest: digest(command), program: 'prompt' };
  return identifyCommand(command);
}

/** A hook ran up to this row. The time before it began belongs to the call that was running, if any. */
function takeHookTime({ conversation, at }: Row, durationMs: number): number {
  const { clock } = conversation;
  if (at === 0 || (clock !== null && at <= clock)) return 0;
  const waitMs = Math.min(durationMs, at - (clock ?? 0));
  conversation.clock = clock !== null && conversation.openCalls.length > 0 ? clock + waitMs : at;
  return waitMs;
}

function addRun(
  row: Row,
  trigger: JsonObject,
  hook: JsonObject,
  outcome: HookOutcome,
  injectedChars: number,
): HookIdentity {
  const [named, ...subject] = asText(trigger.hookName).split(':');
  const event = asName(trigger.hookEvent ?? named) ?? 'unknown';
  const identity = identifyHook(asText(hook.command ?? asObject(hook.blockingError).command), 'promptText' in hook);
  // A Stop hook with output is recorded twice, under one id: as an attachment and in the summary.
  const batch = `${event} ${(trigger.toolUseID !== event && asName(trigger.toolUseID)) || rowId(row)}`;
  const durationMs = asCount(hook.durationMs);
  row.facts.hookRuns.push({
    id: `${batch} ${identity.commandDigest ?? rowId(row)}`,
    at: row.at,
    line: row.line,
    batch,
    event,
    subject: asName(subject.join(':')),
    commandDigest: identity.commandDigest,
    program: identity.program,
    outcome: HOOK_OUTCOMES.indexOf(outcome),
    exitCode: Number.isSafeInteger(hook.exitCode) ? Number(hook.exitCode) : null,
    durationMs,
    waitMs: takeHookTime(row, durationMs ?? 0),
    injectedChars,
  });
  return identity;
}

function timedOut({ timedOut, durationMs, stderr, type }: JsonObject): boolean {
  if (type === 'hook_cancelled' && timedOut === undefined)
    return (asCount(durationMs) ?? 0) >= SHORTEST_DEFAULT_TIMEOUT_MS;
  return timedOut === true || /^[^\n]{0,60}\bhook timed out/i.test(asText(stderr));
}

function addOutput({ conversation }: Row, hook: string, chars: number): void {
  if (hasReplied(conversation)) addToContext(conversation, 'injected', `hook:${hook}`, chars);
  else addText(conversation.startup, 'hook', hook, chars);
}

export function readHookAttachment(row: Row, attachment: JsonObject, renderedChars: number): void {
  const event = asName(attachment.hookEvent) ?? 'unknown';
  if (attachment.type === 'hook_additional_context')
    addOutput(row, event, renderedChars || charsOf(attachment.content));
  if (attachment.type === 'hook_stopped_continuation')
    addOutput(row, event, renderedChars || charsOf(attachment.message));
  const outcome = OUTCOMES.get(asText(attachment.type));
  if (!outcome) return;
  const printed = outcome === 'ok' && EVENTS_THAT_INJECT.has(event) ? charsOf(attachment.content) : 0;
  const stdout = asText(attachment.stdout);
  const output = stdout.includes('additionalContext') ? asObject(parseJson(stdout)).hookSpecificOutput : undefined;
  const injectedChars = printed + asText(asObject(output).additionalContext).length;
  const { program } = addRun(row, attachment, attachment, timedOut(attachment) ? 'timeout' : outcome, injectedChars);
  addOutput(row, program ?? event, renderedChars || printed || charsWithin(attachment.blockingError));
}

export function readStopHookSummary(row: Row): void {
  const { hookInfos, hookErrors, toolUseID, hookLabel } = row.entry.fields;
  const trigger = { hookEvent: asName(hookLabel) ?? 'Stop', toolUseID };
  // Slowest first: they ran in parallel, so that one is what the user waited for.
  const hooks = asArray(hookInfos)
    .map(asObject)
    .sort((a, b) => (asCount(b.durationMs) ?? 0) - (asCount(a.durationMs) ?? 0));
  // The summary does not say whose an error is. With several hooks, the error's own attachment does.
  const failed = hooks.length === 1 && asTexts(hookErrors).some((error) => error.startsWith('Failed'));
  for (const hook of hooks) addRun(row, trigger, hook, failed ? 'failed' : 'ok', 0);
}
