/** What the API counted for one request, or for several together. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  /** Both lifetimes together. */
  cacheWrite: number;
  cacheWrite1h: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cacheWrite1h: 0 };

/** All the tokens that were sent. */
export function promptTokens({ input, cacheRead, cacheWrite }: Tokens): number {
  return input + cacheRead + cacheWrite;
}
