import { isDeepStrictEqual } from 'node:util';
import { type Node, parseTree } from 'jsonc-parser';
import type { Edit } from '../setup/edit.ts';
import { lineAt, parseSettings } from '../setup/settings-syntax.ts';
import type { Editor, MadeEdit } from './editor.ts';
import { applySplice, lineEndingOf, type Splice } from './splice.ts';

// The parser's own `modify` reformats the lines around an edit, so the edits are placed here, on its tree.

const endOf = (node: Node): number => node.offset + node.length;
const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));
const holds = (text: string, node: Node, value: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(sourceOf(text, node)), value);
/** A space takes the byte order mark's place, which keeps every offset. */
const withoutMark = (text: string): string => text.replace(/^\uFEFF/, ' ');

/** The root, then each value along the path for as far as it exists. Of repeated keys the last counts, as for the client. */
function nodesAlong(text: string, path: readonly string[]): Node[] {
  const nodes: Node[] = [];
  let node = parseTree(withoutMark(text));
  while (node) {
    const key = path[nodes.push(node) - 1];
    node =
      node.type === 'object'
        ? node.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1]
        : undefined;
  }
  return nodes;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';
}

/** Adds a last member to an object or array, laid out like its siblings. */
function insertion(text: string, container: Node, key: string | undefined, value: unknown): Splice {
  const eol = lineEndingOf(text);
  const unit = /\n([ \t]+)"/.exec(text)?.[1] ?? '  ';
  const last = container.children?.at(-1);
  const onOwnLines = last
    ? text.slice(container.offset, container.children?.[0]?.offset).includes('\n')
    : !container.parent || text.trim().includes('\n');
  const space = onOwnLines || /": /.test(text) ? ' ' : '';
  const member =
    (key === undefined ? '' : `${JSON.stringify(key)}:${space}`) +
    JSON.stringify(value, null, onOwnLines ? unit : undefined);
  const outer = indentAt(text, container.offset);
  const lines = onOwnLines
    ? `\n${member}`.replaceAll('\n', eol + (last ? indentAt(text, last.offset) : outer + unit))
    : (last ? space : '') + member;
  if (last) return { offset: endOf(last), removed: '', inserted: `,${lines}` };
  return {
    offset: container.offset + 1,
    removed: sourceOf(text, container).slice(1, -1),
    inserted: onOwnLines ? lines + eol + outer : lines,
  };
}

function withoutMember(text: string, value: Node): string {
  const member = value.parent?.type === 'property' ? value.parent : value;
  const container = member.parent ?? member;
  const siblings = container.children ?? [];
  const [before, after] = [siblings[siblings.indexOf(member) - 1], siblings[siblings.indexOf(member) + 1]];
  const [from, to] = before
    ? [endOf(before), endOf(member)]
    : after
      ? [member.offset, after.offset]
      : [container.offset + 1, endOf(container) - 1];
  return text.slice(0, from) + text.slice(to);
}

function make(text: string, edit: Edit): ReturnType<Editor['make']> {
  const { path, value, append } = edit;
  const nodes = nodesAlong(text, path);
  const deepest = nodes.at(-1);
  const made: MadeEdit = { ...edit, previous: null, existingDepth: Math.max(0, nodes.length - 1) };
  const nested = (steps: string[]): unknown =>
    steps.reduceRight((inner, step) => ({ [step]: inner }), append ? [value] : value);
  if (!deepest)
    return {
      made,
      splice: { offset: text.length, removed: '', inserted: `${JSON.stringify(nested(path), null, 2)}\n` },
    };
  if (made.existingDepth < path.length)
    return {
      made,
      splice: insertion(text, deepest, path[made.existingDepth], nested(path.slice(made.existingDepth + 1))),
    };
  if (append)
    return deepest.children?.some((item) => holds(text, item, value))
      ? null
      : { made, splice: insertion(text, deepest, undefined, value) };
  if (holds(text, deepest, value)) return null;
  const previous = sourceOf(text, deepest);
  return {
    made: { ...made, previous },
    splice: { offset: deepest.offset, removed: previous, inserted: JSON.stringify(value) },
  };
}

function takeBack(text: string, { path, value, append, previous, existingDepth }: MadeEdit): string {
  const target = nodesAlong(text, path)[path.length];
  const ours = (append ? target?.children : target && [target])?.findLast((node) => holds(text, node, value));
  if (!ours) return text;
  if (previous !== null)
    return applySplice(text, { offset: ours.offset, removed: sourceOf(text, ours), inserted: previous });
  let result = withoutMember(text, ours);
  for (let depth = path.length; depth > existingDepth; depth -= 1) {
    const container = nodesAlong(result, path)[depth];
    if (container?.children?.length === 0) result = withoutMember(result, container);
  }
  return result;
}

export const jsonEditor: Editor = {
  problemIn(text, edits) {
    const notAList = (path: string[]): Node[] =>
      nodesAlong(text, path).filter((node, depth) => depth === path.length && node.type !== 'array');
    const [misfit] = edits.filter(({ append }) => append).flatMap(({ path }) => notAList(path));
    return (
      parseSettings(withoutMark(text)).problem ??
      (misfit ? { line: lineAt(text, misfit.offset), reason: 'a list is expected there' } : null)
    );
  },
  make,
  takeBack,
};
