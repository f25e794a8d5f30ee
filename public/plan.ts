import { snippetsOf } from '../src/plan/action.ts';
import { applyCommand, type PageData, type Segment, segmentsOf } from '../src/report/page-data.ts';
import { sum } from '../src/support/collections.ts';
import { number, printable } from '../src/support/format.ts';
import { drawCharts } from './charts.ts';
import { all, setText } from './dom.ts';

function showBar(name: string, segments: Segment[], wholeTokens: number): void {
  for (const [index, piece] of all(`#bar-${name} i`).entries())
    piece.style.width = `${((segments[index]?.tokens ?? 0) / wholeTokens) * 100}%`;
  setText(document.querySelector(`#bar-${name} output`), `${number(sum(segments, ({ tokens }) => tokens))} tokens`);
}

function showLegend(segments: Segment[]): void {
  for (const [index, entry] of all('.legend li').entries()) {
    entry.hidden = !segments[index]?.tokens;
    setText(entry.querySelector('b'), number(segments[index]?.tokens ?? 0));
  }
}

function showSelection({ command, actions }: PageData, ids: string[]): void {
  const chosen = actions.filter(({ id }) => ids.includes(id));
  const commandBox = document.getElementById('apply-command');
  setText(document.getElementById('selection-count'), number(chosen.length));
  setText(
    commandBox,
    applyCommand(
      command,
      chosen.map(({ id }) => id),
    ),
  );
  const boxes = snippetsOf(chosen).flatMap(({ file, text }) => {
    const box = commandBox?.closest('figure')?.cloneNode(true);
    if (!(box instanceof HTMLElement)) return [];
    box.querySelector('pre')?.removeAttribute('id');
    setText(box.querySelector('pre'), text);
    setText(box.querySelector('span'), file);
    return [box];
  });
  document.getElementById('snippets')?.replaceChildren(...boxes);
}

/** Keeps the bars, the settings and the command in step with the ticks and the project picker. */
export function connectPlan(data: PageData): void {
  const pickers = all<HTMLSelectElement>('[data-project-picker]');
  const ticksIn = (root: ParentNode): HTMLInputElement[] => all<HTMLInputElement>('[data-action]', root);

  function update(): void {
    const ids = ticksIn(document).flatMap(({ checked, dataset }) => (checked ? (dataset.action ?? []) : []));
    for (const whole of all<HTMLInputElement>('[data-all]')) {
      const own = ticksIn(whole.parentElement ?? document);
      whole.checked = own.every(({ checked }) => checked);
      whole.indeterminate = !whole.checked && own.some(({ checked }) => checked);
    }
    showSelection(data, ids);
    const project = pickers[0]?.selectedIndex ?? 0;
    for (const view of all('[data-project]')) view.hidden = view.dataset.project !== String(project);
    drawCharts();
    const startup = data.startups[project];
    if (!startup) return;
    setText(document.querySelector('.verdict'), printable(startup.verdict));
    const now = segmentsOf(startup, []);
    showBar('now', now, startup.tokens);
    showBar('after', segmentsOf(startup, ids), startup.tokens);
    showLegend(now);
  }

  document.addEventListener('change', ({ target }) => {
    if (target instanceof HTMLSelectElement) for (const picker of pickers) picker.selectedIndex = target.selectedIndex;
    if (target instanceof HTMLInputElement && 'all' in target.dataset)
      for (const tick of ticksIn(target.parentElement ?? document)) tick.checked = target.checked;
    update();
  });
  // After a reload the browser restores the ticks only once the page has loaded.
  addEventListener('pageshow', update);
  update();
}
