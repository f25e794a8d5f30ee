import { isDeepStrictEqual } from 'node:util';
import type { Node } from 'jsonc-parser';
import type { Edit } from '../setup/edit.ts';
import { invalidValues } from '../setup/settings-schema.ts';
import { lineAt, parseSettings, type SettingsProblem } from '../setup/settings-syntax.ts';
import { asObject, isObject, parseJson } from '../support/json.ts';
import type { Editor, EditStep, MadeEdit, Opening } from './editor.ts';
import {
  endOf,
  insertion,
  keyOf,
  memberIn,
  membersOf,
  nodesAlong,
  reinsertion,
  removal,
  sourceOf,
  withInside,
  withoutMark,
} from './json-layout.ts';
import { type Step, spliceOf } from './splice.ts';

const holds = (text: string, node: Node, value: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(sourceOf(text, node)), value);

/** The path of the object or list whose member the edit is about. */
const containerPathOf = ({ path, append }: Edit): string[] => (append ? path : path.slice(0, -1));

/** That container, and those of its members that the edit names. */
function locate(text: string, edit: Edit): { container: Node | undefined; matches: Node[] } {
  const path = containerPathOf(edit);
  const found = nodesAlong(text, path)[path.length];
  const container = found?.type === (edit.append ? 'array' : 'object') ? found : undefined;
  const isNamed = (member: Node): boolean =>
    edit.append ? holds(text, member, edit.value) : keyOf(member)?.value === edit.path.at(-1);
  return { container, matches: membersOf(container).filter(isNamed) };
}

function add(text: string, edit: Edit): EditStep {
  const { path, value, append } = edit;
  const containerPath = containerPathOf(edit);
  const nodes = nodesAlong(text, containerPath);
  const deepest = nodes.at(-1);
  const nested = path
    .slice(nodes.length)
    .reduceRight((inner, key): unknown => ({ [key]: inner }), append && nodes.length <= path.length ? [value] : value);
  const splice = deepest
    ? insertion(text, deepest, path[nodes.length - 1], nested)
    : spliceOf(text, text.length, text.length, `${JSON.stringify(nested, null, 2)}\n`);
  const openings: Opening[] = [];
  if (deepest && membersOf(deepest).length === 0)
    openings.push({ path: path.slice(0, nodes.length - 1), blank: splice.removed });
  for (let depth = nodes.length; depth <= containerPath.length; depth += 1)
    openings.push({ path: path.slice(0, depth), blank: null });
  return { splice, openings, made: { ...edit, previous: null }, isIndependent: openings.length === 0 };
}

function make(text: string, edit: Edit): EditStep | null {
  const { container, matches } = locate(text, edit);
  const member = matches.at(-1);
  if (!member) return edit.remove ? null : add(text, edit);
  if (edit.remove) {
    const splice = removal(text, member);
    const place = { index: membersOf(container).indexOf(member), twins: matches.length - 1 };
    return { splice, made: { ...edit, previous: splice.removed, place }, isPartial: place.twins > 0 };
  }
  const old = edit.append ? undefined : member.children?.[1];
  if (!old || holds(text, old, edit.value)) return null;
  const splice = spliceOf(text, old.offset, endOf(old), JSON.stringify(edit.value));
  return { splice, made: { ...edit, previous: splice.removed }, isIndependent: true };
}

function takeBack(text: string, made: MadeEdit): Step | null {
  const { previous, place } = made;
  const { container, matches } = locate(text, made);
  if (place && previous !== null) {
    if (matches.length > place.twins) return null;
    if (container) return { splice: reinsertion(text, container, place.index, previous) };
    const value = made.append ? made.value : JSON.parse(`{${memberIn(previous)}}`)[made.path.at(-1) ?? ''];
    return obstacleIn(text, [made]) ? null : { splice: add(text, { ...made, value }).splice };
  }
  const member = matches.at(-1);
  const ours = made.append ? member : member?.children?.[1];
  if (!member || !ours || !holds(text, ours, made.value)) return null;
  return previous === null
    ? { splice: removal(text, member), isIndependent: member !== membersOf(container)[0] }
    : { splice: spliceOf(text, ours.offset, endOf(ours), previous), isIndependent: true };
}

function close(text: string, { path, blank }: Opening): Step | null {
  const container = nodesAlong(text, path)[path.length];
  if (container?.children?.length !== 0) return null;
  if (blank !== null) return { splice: withInside(text, container, blank) };
  return { splice: container.parent ? removal(text, container.parent) : spliceOf(text, container.offset, text.length) };
}

function faultIn(text: string, edits: readonly Edit[]): SettingsProblem | null {
  const invalid = invalidValues(asObject(parseJson(withoutMark(text))), null);
  const isMend = (edit: Edit): boolean => invalid.some(({ path }) => isDeepStrictEqual(path, edit.path));
  return edits.length > 0 && edits.every(isMend) ? null : parseSettings(withoutMark(text)).problem;
}

function obstacleIn(text: string, edits: readonly Edit[]): SettingsProblem | null {
  if (text.trim() !== '' && !isObject(parseJson(withoutMark(text)))) return faultIn(text, []);
  for (const edit of edits) {
    const isList = (depth: number): boolean => depth === edit.path.length;
    const nodes = nodesAlong(text, containerPathOf(edit));
    const depth = nodes.findIndex(({ type }, at) => type !== (isList(at) ? 'array' : 'object'));
    const misfit = nodes[depth];
    if (misfit)
      return {
        line: lineAt(text, misfit.offset),
        reason: `${isList(depth) ? 'a list' : 'an object'} is expected there`,
      };
  }
  return null;
}

export const jsonEditor: Editor = {
  obstacleIn,
  faultIn,
  make,
  takeBack,
  close,
  hunkOf(made) {
    const label = made.append ? '' : `${JSON.stringify(made.path.at(-1))}: `;
    return {
      under: containerPathOf(made).join('.') || 'top level',
      removed: made.previous && (made.remove ? memberIn(made.previous) : label + made.previous),
      inserted: made.remove ? null : label + JSON.stringify(made.value),
    };
  },
};
