import { expect, test } from 'vitest';
import { failureCause } from '../../src/transcript/failure-cause.ts';
import { classifyCommand, hookProgram } from '../../src/transcript/shell.ts';

test.each([
  ['git status', 'git', null],
  ['cd /srv/app && TOKEN="a b" /usr/bin/gh pr view', 'gh', null],
  ['# look first\nnpm test 2>&1 | tail -5', 'npm', null],
  ['cat src/a.ts', 'cat', 'shell-read'],
  ["sed -n '10,40p' src/a.ts", 'sed', 'shell-read'],
  ['cat a.json | jq .name', 'cat', null],
  ['cat a.ts b.ts', 'cat', null],
  ['cat /tmp/build.log', 'cat', null],
  ['grep -rn name src', 'grep', null],
  ["sed -i 's/a/b/' src/a.ts", 'sed', 'shell-edit'],
  ["cat > src/a.ts <<'END'\nrm x; ls\nEND", 'cat', 'shell-edit'],
  ['sleep 30 && gh run view', 'sleep', 'sleep'],
  ['sleep 2m', 'sleep', 'sleep'],
  ['cd /tmp/try && cat notes.txt', 'cat', null],
  ['for name in a b; do echo $name; done', 'echo', null],
  ['SHA=$(git rev-parse HEAD) && make', 'make', null],
  ['KEYS=("hunter" "b"); x', null, null],
  ['AUTH="$(printf "%s" "admin hunter x" | base64)" curl x', null, null],
  ['T=$(echo $(date) hunter); x', null, null],
  ['T=`echo hunter`; x', null, null],
  ['"hunter" | gh auth login', null, null],
  ['PGPASSWORD= hunter psql', null, null],
  ['sleep 1', 'sleep', null],
  ['ghp_4f9a8b7c6d5e4f3a2b1c0d9e', null, null],
])('the command %j runs %s, with the habit %s', (command, program, habit) => {
  expect(classifyCommand(command)).toEqual({ program, habit });
});

test.each([
  ['KEY=secret ./check.sh --token secret', 'check.sh'],
  ['KEY="two secrets" node "$ROOT/hooks/stop.mjs" secret', 'stop.mjs'],
  ['python3 -c "print(secret)"', 'python3'],
  ['curl -H "Authorization: secret" https://example.com/secret', 'curl'],
  ['https://user:secret@example.com/hook', 'http'],
  ['"C:\\Program Files\\tools\\lint.cmd" secret', 'lint.cmd'],
])('the hook %j is labelled %s', (command, label) => {
  expect(hookProgram(command)).toBe(label);
});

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
  expect(failureCause(tool, text, undefined)).toBe(cause);
});
