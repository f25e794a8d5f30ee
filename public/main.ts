import templates from 'live-templates';
import { rendererOf } from '../src/report/engine.ts';
import type { PageData } from '../src/report/page-data.ts';
import { drawCharts, redrawCharts } from './charts.ts';
import { addCopyButtons, connectCopying } from './copy.ts';
import { all, isOnShow } from './dom.ts';
import { connectFolds } from './folds.ts';
import { connectPicker } from './picker.ts';
import { enhanceTables } from './tables.ts';
import { connectTicks } from './ticks.ts';

const data: PageData = JSON.parse(document.getElementById('page-data')?.textContent ?? '');
const render = rendererOf(templates, { data, command: data.command });
const ticked = connectTicks(data, draw);
const project = connectPicker(data, drawProject);
/** What each live block was last drawn from. Drawing it needlessly would take the reader's focus and selection. */
const drawnFrom = new WeakMap<Element, string>();

/** Brings every block that follows the ticks up to date, with the template of `templates/live` that it names. */
function drawLiveBlocks(): void {
  const state = { ticked: ticked(), project: project() };
  for (const block of all('[data-live]')) {
    const ids = block.dataset.ids?.split(' ');
    const isOpen = isOnShow(block);
    const from = `${isOpen} ${ids?.filter((id) => state.ticked.has(id)) ?? [...state.ticked]}`;
    if (drawnFrom.get(block) === from) continue;
    drawnFrom.set(block, from);
    block.innerHTML = render(`/live/${block.dataset.live}`, { ...state, ids: new Set(ids), isOpen });
  }
}

function draw(): void {
  drawLiveBlocks();
  enhanceTables();
  addCopyButtons();
  drawCharts();
}

function drawProject(): void {
  const view = document.getElementById('project-view');
  if (!view) return;
  const wasOpen = view.querySelector('details')?.open ?? false;
  view.innerHTML = render('/live/project', { ticked: ticked(), project: project() });
  view.querySelector('details')?.toggleAttribute('open', wasOpen);
  draw();
}

drawLiveBlocks();
// The charts are most of the script's work, and none is on the first screen, so the page is painted before them.
requestAnimationFrame(() => setTimeout(draw));
connectCopying();
connectFolds(draw);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawCharts);
