import { redrawCharts } from './charts.ts';
import { all } from './dom.ts';
import { connectPlan } from './plan.ts';
import { enhanceTables } from './tables.ts';

async function copy(button: HTMLElement): Promise<void> {
  const code = button.closest('figure')?.querySelector('pre');
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent ?? '');
    button.textContent = 'Copied';
  } catch {
    // A browser may keep the clipboard from a page that was opened from disk.
    getSelection()?.selectAllChildren(code);
    button.textContent = 'Selected';
  }
  setTimeout(() => {
    button.textContent = 'Copy';
  }, 1500);
}

/** Paper cannot unfold anything, and is always light. */
function preparePrint(): void {
  const closed = all<HTMLDetailsElement>('#findings details:not([open])');
  for (const details of closed) details.open = true;
  document.documentElement.classList.add('printing');
  redrawCharts();
  const restore = (): void => {
    for (const details of closed) details.open = false;
    document.documentElement.classList.remove('printing');
    redrawCharts();
  };
  addEventListener('afterprint', restore, { once: true });
}

enhanceTables();
connectPlan(JSON.parse(document.getElementById('page-data')?.textContent ?? ''));
document.addEventListener('click', ({ target }) => {
  if (target instanceof HTMLElement && 'copy' in target.dataset) void copy(target);
});
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawCharts);
addEventListener('beforeprint', preparePrint);
