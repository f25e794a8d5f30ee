import { fileURLToPath } from 'node:url';

/** A file of the package. This module is one folder down, both in `src` and bundled into `dist`. */
export function packageFile(name: string): string {
  return fileURLToPath(new URL(`../${name}`, import.meta.url));
}
