import { type PageData, tickedAtFirst } from '../src/report/page-data.ts';
import { count } from '../src/support/collections.ts';
import { number } from '../src/support/format.ts';
import { all, setText } from './dom.ts';

const STORAGE_KEY = `ticks ${location.pathname}`;

const idsOf = (box: HTMLElement): string[] => box.dataset.ticks?.split(' ') ?? [];

/** The reader's own changes, by id: a browser would restore boxes by position, in a report that may have changed. */
function recall(): Map<string, boolean> {
  try {
    return new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '[]'));
  } catch {
    return new Map();
  }
}

function remember(changes: Map<string, boolean>): void {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...changes]));
  } catch {
    // Where a page from disk may store nothing, the ticks start afresh.
  }
}

function show(ticked: ReadonlySet<string>): void {
  const tickedOf = (ids: string[]): number => count(ids, (id) => ticked.has(id));
  for (const box of all<HTMLInputElement>('[data-ticks]')) {
    const ids = idsOf(box);
    box.checked = tickedOf(ids) === ids.length;
    box.indeterminate = !box.checked && tickedOf(ids) > 0;
  }
  for (const fold of all('[data-counted]')) {
    const ids = [...new Set(all('[data-ticks]', fold).flatMap(idsOf))];
    const words = ` · ${number(tickedOf(ids))} of ${number(ids.length)} ${ids.length === 1 ? 'change' : 'changes'} ticked`;
    setText(fold.querySelector('.ticks'), ids.length > 0 ? words : '');
  }
}

/** Gives the ids that are ticked now. The boxes only show them. */
export function connectTicks(data: PageData, onChange: () => void): () => Set<string> {
  const changes = recall();
  const atFirst = tickedAtFirst(data);
  const ticked = (): Set<string> =>
    new Set(data.choices.map(({ id }) => id).filter((id) => changes.get(id) ?? atFirst.has(id)));
  document.addEventListener('change', ({ target }) => {
    if (!(target instanceof HTMLInputElement && 'ticks' in target.dataset)) return;
    for (const id of idsOf(target)) changes.set(id, target.checked);
    remember(changes);
    show(ticked());
    onChange();
  });
  addEventListener('pageshow', () => show(ticked()));
  show(ticked());
  return ticked;
}
