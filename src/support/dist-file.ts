import { createRequire } from 'node:module';

/** A file of the build. The `imports` of package.json find it from `src` and from the bundle alike. */
export function distFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}
