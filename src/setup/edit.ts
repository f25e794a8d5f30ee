/** One change to a settings file, or to the frontmatter of a Markdown file. */
export interface Edit {
  path: string[];
  value: unknown;
  /** The value is a member of the list at `path`. */
  append: boolean;
  /** In settings, deletes the key or, with `append`, that member of its list. */
  remove?: true;
  /** Renames a frontmatter key and keeps its value. */
  renameTo?: string;
}
