import { type Node, parseTree } from 'jsonc-parser';
import { lineEndingOf, type Splice, spliceOf } from './splice.ts';

// The parser's own `modify` reformats the lines around an edit, so members are placed here, on its tree.

export const endOf = (node: Node): number => node.offset + node.length;
export const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));
export const membersOf = (container: Node | undefined): Node[] => container?.children ?? [];
export const keyOf = (property: Node): Node | undefined => property.children?.[0];
/** A space takes the byte order mark's place, which keeps every offset. */
export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, ' ');

let lastParsed: { text: string; root: Node | undefined } | undefined;

/** The root, then each value along the path for as far as it exists. Of repeated keys the last counts, as for the client. */
export function nodesAlong(text: string, path: readonly string[]): Node[] {
  if (lastParsed?.text !== text) lastParsed = { text, root: parseTree(withoutMark(text)) };
  const nodes: Node[] = [];
  for (let node = lastParsed.root; node;) {
    const key = path[nodes.push(node) - 1];
    const hasKey = (property: Node): boolean => keyOf(property)?.value === key;
    node = node.type === 'object' && key !== undefined ? membersOf(node).findLast(hasKey)?.children?.[1] : undefined;
  }
  return nodes;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';
}

export function withInside(text: string, container: Node, inside: string): Splice {
  return spliceOf(text, container.offset + 1, endOf(container) - 1, inside);
}

/** Adds a last member to an object or array, laid out like its siblings. */
export function insertion(text: string, container: Node, key: string | undefined, value: unknown): Splice {
  const eol = lineEndingOf(text);
  const unit = /\n([ \t]+)"/.exec(text)?.[1] ?? '  ';
  const last = membersOf(container).at(-1);
  const onOwnLines = last
    ? text.slice(container.offset, membersOf(container)[0]?.offset).includes('\n')
    : !container.parent || text.trim().includes('\n');
  const space = onOwnLines || /": /.test(text) ? ' ' : '';
  const member =
    (key === undefined ? '' : `${JSON.stringify(key)}:${space}`) +
    JSON.stringify(value, null, onOwnLines ? unit : undefined);
  const outer = indentAt(text, container.offset);
  const lines = onOwnLines
    ? `\n${member}`.replaceAll('\n', eol + (last ? indentAt(text, last.offset) : outer + unit))
    : (last ? space : '') + member;
  return last
    ? spliceOf(text, endOf(last), endOf(last), `,${lines}`)
    : withInside(text, container, onOwnLines ? lines + eol + outer : lines);
}

/** Takes a member out with one comma: the one before it, unless it is the first. */
export function removal(text: string, member: Node): Splice {
  const container = member.parent ?? member;
  const siblings = membersOf(container);
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step]);
  if (before) return spliceOf(text, endOf(before), endOf(member));
  return after ? spliceOf(text, member.offset, after.offset) : withInside(text, container, '');
}

export const memberIn = (removed: string): string => removed.replace(/^[\s,]+|[\s,]+$/g, '');

/** Puts back what `removal` took out. Its siblings may have changed, and with them the side for its comma. */
export function reinsertion(text: string, container: Node, index: number, removed: string): Splice {
  const siblings = membersOf(container);
  const [first] = siblings;
  if (!first) return withInside(text, container, removed.replace(/^\s*,|,\s*$/, ''));
  const comma = /^\s*,\s*|\s*,\s*$/.exec(removed)?.[0] ?? `,${text.slice(container.offset + 1, first.offset)}`;
  const before = siblings.slice(0, index).at(-1);
  return before
    ? spliceOf(text, endOf(before), endOf(before), comma + memberIn(removed))
    : spliceOf(text, first.offset, first.offset, memberIn(removed) + comma);
}
