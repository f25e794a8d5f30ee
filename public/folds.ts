import { redrawCharts } from './charts.ts';
import { all } from './dom.ts';

function reveal(hash: string): void {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest('details'); fold; fold = fold.parentElement?.closest('details')) fold.open = true;
  target?.scrollIntoView();
}

/** Paper cannot unfold anything, and is always light. The list of all sessions stays a line each. */
function preparePrint(draw: () => void): void {
  const closed = all<HTMLDetailsElement>('details:not([open], [data-table="sessions"] details)');
  const show = (isPrinting: boolean): void => {
    for (const details of closed) details.open = isPrinting;
    document.documentElement.classList.toggle('printing', isPrinting);
    draw();
    redrawCharts();
  };
  show(true);
  addEventListener('afterprint', () => show(false), { once: true });
}

/** `draw` fills in what a fold holds, once it is open. */
export function connectFolds(draw: () => void): void {
  let isDue = false;
  // Many folds can open at once, and one drawing serves them all.
  const drawSoon = (): void => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
  document.addEventListener('toggle', drawSoon, { capture: true });
  // Following a link again changes no hash, though its fold may have been closed since.
  document.addEventListener('click', ({ target }) => {
    const link = target instanceof Element ? target.closest('a') : null;
    if (link) requestAnimationFrame(() => reveal(link.hash));
  });
  addEventListener('hashchange', () => reveal(location.hash));
  addEventListener('beforeprint', () => preparePrint(draw));
  reveal(location.hash);
}
