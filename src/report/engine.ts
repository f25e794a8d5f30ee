import { Eta, type TemplateFunction } from 'eta/core';
import { printable } from '../support/format.ts';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Anything but printable ASCII with no meaning in HTML. */
const UNUSUAL = /[^\n !#-%(-;=?-~]/;
const EVERY_UNUSUAL = new RegExp(UNUSUAL, 'g');

function escapeHtml(value: unknown): string {
  const text = String(value);
  return UNUSUAL.test(text) ? text.replace(EVERY_UNUSUAL, (found) => ENTITIES[found] ?? printable(found)) : text;
}

export type Render = (template: string, it: object) => string;

/** Prints templates, in the command and in the browser alike. They see the fields of `page` as plain names. */
export function rendererOf(templates: Record<string, TemplateFunction>, page: object): Render {
  const eta = Object.assign(new Eta({ escapeFunction: escapeHtml }), { page });
  for (const [name, template] of Object.entries(templates)) eta.loadTemplate(name, template);
  return (template, it) => eta.render(template, it);
}
