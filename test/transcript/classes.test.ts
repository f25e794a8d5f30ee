import { expect, test } from 'vitest';
import { failureCause, failureOf } from '../../src/transcript/failure-cause.ts';

test.each([
  ['Read', '<tool_use_error>InputValidationError: Read failed', 'bad-arguments'],
  ['Nope', '<tool_use_error>Error: No such tool available: Nope', 'unknown-tool'],
  ['Skill', '<tool_use_error>Unknown skill: x', 'unknown-target'],
  ['Agent', "Agent type 'x' not found.", 'unknown-target'],
  ['Edit', 'String to replace not found in file.', 'edit-no-match'],
  ['Edit', 'Found 2 matches of the string to replace', 'edit-ambiguous'],
  ['Write', 'File has not been read yet.', 'not-read-first'],
  ['Read', 'File does not exist.', 'missing-file'],
  ['Read', 'EISDIR: illegal operation', 'is-directory'],
  ['Bash', 'Exit code 143\nCommand timed out after 2m', 'timeout'],
  ['Bash', 'Exit code 1\nFile does not exist.', 'exit-code'],
  ['Bash', 'make: *** no rule', 'exit-code'],
  ['Bash', 'Permission to use Bash with command rm x has been denied.', 'denied-by-rule'],
  ['Bash', 'PreToolUse:Bash hook error: no', 'blocked-by-hook'],
  ['Edit', "The user doesn't want to proceed with this tool use.", 'rejected-by-user'],
  ['Bash', '<tool_use_error>Sibling tool call errored', 'other'],
])('%s failing with %j is %s', (tool, text, cause) => {
  expect(failureCause(tool, failureOf(text, undefined))).toBe(cause);
});
