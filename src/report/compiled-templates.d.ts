/** The build compiles the files of `templates`, and lists them here under names such as `/parts/table`. */
declare module 'compiled-templates' {
  const templates: Record<string, import('eta/core').TemplateFunction>;
  export default templates;
}

/** Those that the page's script draws again. */
declare module 'live-templates' {
  export { default } from 'compiled-templates';
}
