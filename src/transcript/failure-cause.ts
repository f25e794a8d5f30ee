import { workOf } from '../catalog/tools.ts';
import type { FailureCause } from './facts.ts';

const DENIAL_KINDS = new Map<unknown, FailureCause>([
  ['permission-rule', 'denied-by-rule'],
  ['user-rejected', 'rejected-by-user'],
]);

/** The client's own messages. They are anchored, since a command's output can quote any of them. */
const MESSAGES: [RegExp, FailureCause][] = [
  [/^(?:Error: )?No such tool available/, 'unknown-tool'],
  [/^InputValidationError|^No changes to make|^Blocked: sleep|^File content \(.*\) exceeds maximum/, 'bad-arguments'],
  [
    /^Unknown (?:skill|slash command)|^Agent type .* not found|^No (?:task|shell) found|^Shell \S+ is not running/,
    'unknown-target',
  ],
  [/^String to replace not found/, 'edit-no-match'],
  [/^Found \d+ matches of the string/, 'edit-ambiguous'],
  [/^File has (?:not been read yet|been (?:unexpectedly )?modified)/, 'not-read-first'],
  [/^(?:File|Path|Directory) does not exist|^ENOENT/, 'missing-file'],
  [/^EISDIR/, 'is-directory'],
  [/^(?:Exit code \d+\s+)?Command timed out|^(?:MCP error \S+ )?Request timed out|^timeout of \d+/, 'timeout'],
  [
    /^Permission to (?:use|read|edit|write) [\s\S]* has been denied|^File is in a directory that is denied|^Agent type .* has been denied/,
    'denied-by-rule',
  ],
  [
    /^The user doesn't want to|^User (?:chose to stay|rejected)|^Permission prompt was aborted|^\[Request interrupted by user/,
    'rejected-by-user',
  ],
  [/^Exit code \d+/, 'exit-code'],
];
const HOOK_BLOCK = /^Pre\w+(?::\S+)? hook|^Hook \S+ (?:denied|blocked)|^(?:\w+ operation )?blocked by hook/i;
/** The call never ran, so it has no exit code. */
const NEVER_RAN =
  /^<tool_use_error>|^Permission for|^Claude requested permissions|^This (?:Bash )?command (?:requires|contains)|^Working directory/;

/** What the text of an error shows by itself. `output` is whatever the tool said. */
export type Failure = FailureCause | 'output';

export function failureOf(text: string, denialKind: unknown): Failure {
  const message = text.replace(/^<tool_use_error>/, '').slice(0, 4000);
  // The client marks a hook's refusal as a permission rule too.
  if (HOOK_BLOCK.test(message)) return 'blocked-by-hook';
  const cause = DENIAL_KINDS.get(denialKind) ?? MESSAGES.find(([pattern]) => pattern.test(message))?.[1];
  return cause ?? (NEVER_RAN.test(text) ? 'other' : 'output');
}

export function failureCause(tool: string, failure: Failure): FailureCause {
  if (failure !== 'output') return failure;
  // Older clients give a failed command's output with no exit code before it.
  return workOf(tool) === 'shell' ? 'exit-code' : 'other';
}

export const REFUSALS: ReadonlySet<FailureCause> = new Set(['denied-by-rule', 'blocked-by-hook', 'rejected-by-user']);
