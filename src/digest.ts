import { createHash } from 'node:crypto';

/** Tells two texts apart without keeping either. */
export function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}
