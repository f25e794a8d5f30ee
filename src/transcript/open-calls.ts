import { digest } from '../support/digest.ts';
import type { OpenCall } from './conversation.ts';
import type { Facts } from './facts.ts';

export function inputDigest(call: OpenCall): string {
  // The description is the model's comment on a call, and no part of what it does.
  call.inputDigest ??= digest(call.fact.tool + JSON.stringify({ ...call.use?.input, description: undefined }));
  return call.inputDigest;
}

export function reportCall(call: OpenCall, facts: Facts): void {
  facts.calls.push(call.fact);
  if (call.spawn) facts.spawns.push(call.spawn);
}

export function placeOf(openCalls: readonly OpenCall[], id: string | null): number {
  let index = openCalls.length - 1;
  while (index >= 0 && openCalls[index]?.fact.id !== id) index -= 1;
  return index;
}
