import { hash } from 'node:crypto';

/** Tells two texts apart without keeping either. */
export function digest(content: string | Uint8Array): string {
  return hash('sha256', content).slice(0, 16);
}
