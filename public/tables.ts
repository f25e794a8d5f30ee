import { number } from '../src/support/format.ts';
import { all, create, matchesAll, newlyShown } from './dom.ts';

function orderOf(row: HTMLTableRowElement, column: number): number | string {
  const cell = row.cells[column];
  const text = cell?.textContent ?? '';
  return cell?.dataset.order !== undefined || cell?.classList.contains('n')
    ? Number(cell.dataset.order ?? text.replaceAll(',', ''))
    : text;
}

function makeSortable(table: HTMLTableElement): void {
  const headings = all<HTMLTableCellElement>('th', table);
  for (const [column, heading] of headings.entries()) {
    if (heading.classList.contains('trend')) continue;
    const button = create('button', { type: 'button', textContent: heading.textContent });
    heading.replaceChildren(button);
    button.addEventListener('click', () => {
      const current = heading.getAttribute('aria-sort');
      // Figures start with the largest, and names with A.
      const descending = current ? current === 'ascending' : heading.matches('.n, .date, .time');
      for (const other of headings) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
      const rows = all<HTMLTableRowElement>('tbody tr', table).map((row) => ({ row, order: orderOf(row, column) }));
      rows.sort(
        ({ order: a }, { order: b }) =>
          (descending ? -1 : 1) *
          (typeof a === 'number' && typeof b === 'number' ? a - b : String(a).localeCompare(String(b))),
      );
      table.tBodies[0]?.append(...rows.map(({ row }) => row));
    });
  }
}

function addFilterAndFold(block: HTMLElement, rows: HTMLElement[]): void {
  const heading = block.querySelector('h3');
  const filter = create('input', {
    type: 'search',
    placeholder: 'Filter',
    ariaLabel: `Filter: ${heading?.textContent}`,
  });
  const fold = create('button', { type: 'button', className: 'fold' });
  const status = create('span', { className: 'small', role: 'status' });
  let unfolded = false;

  function show(): void {
    const isFiltered = filter.value.trim() !== '';
    block.classList.toggle('unfolded', unfolded || isFiltered);
    fold.hidden = isFiltered;
    fold.ariaExpanded = String(unfolded);
    fold.textContent = unfolded ? 'Show fewer' : `Show all ${number(rows.length)}`;
    status.textContent = isFiltered
      ? `${number(rows.filter(({ hidden }) => !hidden).length)} of ${number(rows.length)} match`
      : '';
  }

  filter.addEventListener('input', () => {
    for (const row of rows) row.hidden = !matchesAll(row.textContent ?? '', filter.value);
    show();
  });
  fold.addEventListener('click', () => {
    const before = fold.getBoundingClientRect().top;
    unfolded = !unfolded;
    show();
    // New rows are read on from where the reader is. When rows go, the button stays under the pointer.
    if (!unfolded) scrollBy(0, fold.getBoundingClientRect().top - before);
  });
  heading?.after(filter);
  block.querySelector('.scroll, .sessions')?.after(fold, status);
  show();
}

const newTables = newlyShown('.table');

export function enhanceTables(): void {
  for (const block of newTables()) {
    const rows = all('tbody tr, .sessions > details', block);
    const table = block.querySelector('table');
    if (table && rows.length > 1) makeSortable(table);
    if (block.classList.contains('long')) addFilterAndFold(block, rows);
  }
}
