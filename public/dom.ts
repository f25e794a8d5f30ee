export function all<Found extends Element = HTMLElement>(selector: string, root: ParentNode = document): Found[] {
  return [...root.querySelectorAll<Found>(selector)];
}

export const isOnShow = (element: Element): boolean => !element.closest('details:not([open])');

/** Gives each match once, when it is first on show. A large report has thousands in folds that nobody opens. */
export function newlyShown(selector: string): () => HTMLElement[] {
  const seen = new WeakSet<Element>();
  return () => {
    const found = all(selector).filter((element) => !seen.has(element) && isOnShow(element));
    for (const element of found) seen.add(element);
    return found;
  };
}

export function setText(element: Element | null | undefined, text: string): void {
  if (element) element.textContent = text;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

/** Whether a text has every word that was typed into a search box. */
export function matchesAll(text: string, typed: string): boolean {
  const lowered = text.toLowerCase();
  return typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lowered.includes(word));
}
