import * as fc from 'fast-check';
import { expect, test } from 'vitest';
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
  ['sleep 30 && gh run view', 'gh', 'sleep'],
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
  ['echo "=== status ==="; git status', 'git', null],
  ['cd app && FLAGS="a= b" npm test', 'npm', null],
  ['mkdir -p out && timeout 60 sudo make', 'make', null],
  ['if [[ -f a && -f b ]]; then make; fi', 'make', null],
  ['cd app && echo done >& hunter', 'echo', null],
  ['sudo -u hunter psql', 'sudo', null],
  ['$env:KEY = "a b"; dotnet test', 'dotnet', null],
  ['echo $(git log)', null, null],
  ['cd app; echo `x`; make', null, null],
  ['[[ $A =~ (hunter|b) ]] && make', null, null],
  ['case $A in x) ;; hunter) make;; esac', null, null],
  ['"key/hunter" | gh auth login', null, null],
  ['cd "C:\\a\\"; echo "x; hunter y"', null, null],
  ['sleep 1', 'sleep', null],
  ['ghp_4f9a8b7c6d5e4f3a2b1c0d9e', null, null],
])('the command %j runs %s, with the habit %s', (command, program, habit) => {
  expect(classifyCommand(command)).toEqual({ program, habit });
});

test.each([
  ['KEY=secret ./check.sh --token secret', 'check.sh'],
  ['KEY="two secrets" node "$ROOT/hooks/stop.mjs" secret', 'stop.mjs'],
  ['sh /hooks/precheck secret', 'precheck'],
  ['bash -eu "$CLAUDE_PROJECT_DIR"/hooks/announce', 'announce'],
  ['[ -x "$DIR/notify.sh" ] && "$DIR/notify.sh" || true', 'notify.sh'],
  ['cd $ROOT/hooks && bun run ./dist/stop.js', 'stop.js'],
  ['sh -c secret', 'sh'],
  ['node --key secret.js main.js', 'node'],
  ['echo hello; secret', 'echo'],
  ['SECRET check', null],
  ['check that all the tests pass', null],
  ['python3 -c "print(secret)"', 'python3'],
  ['curl -H "Authorization: secret" https://example.com/secret', 'curl'],
  ['https://user:secret@example.com/hook', 'http'],
  ['"C:\\Program Files\\tools\\lint.cmd" secret', 'lint.cmd'],
])('the hook %j is labelled %s', (command, label) => {
  expect(hookProgram(command)).toBe(label);
});

// In each of these, `secret` is only ever an argument, a value, a pattern, a file or a comment.
const inner = fc
  .array(fc.constantFrom('secret', 'a/secret', ' ', '; ', ' && ', '|', '\n', ')', '(', '#'), { maxLength: 5 })
  .map((parts) => parts.join(''));
const word = fc.oneof(
  fc.constantFrom(
    'secret',
    'a/secret',
    '\\;secret',
    '\\ secret',
    '$(pwd secret)',
    '`pwd secret`',
    '$((secret|secret))',
    '<(pwd secret)',
    '{a,secret}',
    'a#secret',
  ),
  fc
    .tuple(
      fc.constantFrom('"%"', "'%'", '"\\"%\\""', "$'\\'%'", '"$(pwd "%")"', '$\u007bA:-"%"}', '"`pwd "%"`"'),
      inner,
    )
    .map(([form, text]) => form.replace('%', text)),
);
const command = fc
  .tuple(
    fc.constantFrom(
      ...[
        'cd %',
        'echo % %',
        'A=% pwd',
        'A=%',
        'A=(% %)',
        'A[1|secret]=%',
        'export A=%',
        'echo >& %',
        'echo &> %',
        'echo >| %',
        '> % echo',
        '2>% echo',
      ],
      ...[
        'echo <<< %',
        'echo <<END\nsecret\nEND\ntrue',
        'echo \\\n %',
        'true # ; secret\ntrue',
        '[[ % && % ]]',
        '[[ a =~ (secret|secret) ]]',
        '((secret))',
      ],
      ...[
        'for secret in %; do true; done',
        'case % in a) ;; secret|secret) ;; esac',
        'secret() { true; }',
        'sudo -u % pwd',
        'env -u % pwd',
        '(cd %)',
        'sh -c %',
      ],
    ),
    word,
  )
  .map(([form, text]) => form.replaceAll('%', () => text));
const line = fc
  .array(fc.tuple(command, fc.constantFrom('; ', ' && ', ' || ', ' | ', '\n', ' & ')), { minLength: 1, maxLength: 4 })
  .map((parts) => `${parts.flat().join('')}make`);

test('no argument is ever taken for a program, wherever the command is cut off', async () => {
  await fc.assert(
    fc.property(line, fc.oneof(fc.constant(0), fc.integer({ min: 940, max: 1000 })), (text, padding) => {
      const padded = ' '.repeat(padding) + text;
      const allowed = [null, 'cd', 'echo', 'pwd', 'sudo', 'env', 'sh', 'make'];
      expect(allowed).toContain(classifyCommand(padded).program);
      expect(allowed).toContain(hookProgram(padded));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
