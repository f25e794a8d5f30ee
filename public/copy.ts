import { create, newlyShown } from './dom.ts';

async function copy(button: HTMLElement): Promise<void> {
  const location = button.closest<HTMLElement>('.location');
  const source = location?.firstElementChild ?? button.closest('figure')?.querySelector('pre');
  if (!source) return;
  const text = location?.title ?? source.textContent ?? '';
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = 'Copied';
  } catch {
    // A browser may keep the clipboard from a page that was opened from disk.
    source.textContent = text;
    getSelection()?.selectAllChildren(source);
    button.textContent = 'Selected';
  }
  setTimeout(() => {
    button.textContent = 'Copy';
  }, 1500);
}

const newLocations = newlyShown('.location');

export function addCopyButtons(): void {
  for (const location of newLocations()) {
    const button = create('button', { type: 'button', textContent: 'Copy', ariaLabel: `Copy ${location.title}` });
    button.dataset.copy = '';
    location.append(button);
  }
}

export function connectCopying(): void {
  document.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLElement && 'copy' in target.dataset) void copy(target);
  });
}
