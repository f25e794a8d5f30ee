import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TABLES } from '../src/audits/result.ts';
import { Home } from './support/home.ts';

const read = (file) => readFileSync(file, 'utf8');

test('a folder imports only from those above it in the architecture', () => {
  const order = [...read('docs/architecture.md').matchAll(/^\| .*?`src\/(\w+)`/gm)].map(([, folder]) => folder);
  const rank = (file) => order.indexOf(path.dirname(path.relative('src', file)).split(path.sep)[0]);
  const files = readdirSync('src', { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => path.join('src', name));
  const upstream = files.flatMap((file) =>
    [...read(file).matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .filter(([, target]) => rank(path.join(file, '..', target)) > rank(file))
      .map(([, target]) => `${file} → ${target}`),
  );
  expect(order.toSorted()).toEqual(readdirSync('src').filter((name) => !name.endsWith('.ts')));
  expect(upstream).toEqual([]);
});

test('the docs name every command, option and table', () => {
  const home = new Home();
  const commands = [
    ...home
      .ok('--help')
      .split('Commands:')[1]
      .split('Examples:')[0]
      .matchAll(/^ {2}([a-z]+)/gm),
  ].map(([, name]) => name);
  const options = commands.flatMap((command) => home.ok(command, '--help').match(/--[a-z-]+/g));
  expect(commands.length).toBeGreaterThan(5);
  expect(
    [...commands.map((name) => `## \`${name}`), ...options].filter(
      (text) => !read('docs/command-line.md').includes(text),
    ),
  ).toEqual([]);
  expect([...TABLES.keys()].filter((name) => !read('docs/json-and-database.md').includes(`\`${name}\``))).toEqual([]);
});
