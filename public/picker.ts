import type { PageData } from '../src/report/page-data.ts';
import { counted } from '../src/support/format.ts';
import { matchesAll, setText } from './dom.ts';

/** Gives the index of the project that is picked now. */
export function connectPicker({ projects, leadProject }: PageData, onChange: () => void): () => number {
  const select = document.querySelector<HTMLSelectElement>('#project');
  if (!select) return () => leadProject;
  const options = [...select.options];
  const search = document.querySelector<HTMLInputElement>('#find-project');
  select.addEventListener('change', onChange);
  search?.addEventListener('input', () => {
    const picked = select.value;
    const found = options.filter((_, index) => matchesAll(projects[index]?.project ?? '', search.value));
    setText(search.nextElementSibling, search.value.trim() === '' ? '' : counted(found.length, 'match', 'matches'));
    const [dearest] = found;
    if (!dearest) return;
    select.replaceChildren(...found);
    select.value = found.some(({ value }) => value === picked) ? picked : dearest.value;
    if (select.value !== picked) onChange();
  });
  return () => Number(select.value);
}
