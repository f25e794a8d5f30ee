import type { Layer } from './layers.ts';
import { COLUMN, SOURCES, type Source } from './sources.ts';

/** A figure for each source in each of a conversation's requests. One flat array keeps a long history small. */
export class BySource {
  private readonly cells: Float64Array;

  constructor(requests: number) {
    this.cells = new Float64Array(requests * SOURCES.length);
  }

  /** The tokens that each request carried. */
  static ofLayers(layers: readonly Layer[], requests: number): BySource {
    const tokens = new BySource(requests + 1);
    for (const layer of layers) {
      tokens.add(layer.from, layer.source, layer.tokens);
      tokens.add(layer.until, layer.source, -layer.tokens);
    }
    const { cells } = tokens;
    for (let cell = SOURCES.length; cell < cells.length; cell += 1)
      cells[cell] = (cells[cell] as number) + (cells[cell - SOURCES.length] as number);
    return tokens;
  }

  get(index: number, source: Source): number {
    return this.cells[index * SOURCES.length + COLUMN[source]] as number;
  }

  add(index: number, source: Source, amount: number): void {
    const cell = index * SOURCES.length + COLUMN[source];
    this.cells[cell] = (this.cells[cell] as number) + amount;
  }

  scale(index: number, factor: number): void {
    for (let cell = index * SOURCES.length; cell < (index + 1) * SOURCES.length; cell += 1)
      this.cells[cell] = (this.cells[cell] as number) * factor;
  }

  /** Adds one request's figures to `totals`, which is in the order of `SOURCES`. */
  addTo(totals: number[], index: number): void {
    for (let column = 0; column < SOURCES.length; column += 1)
      totals[column] = (totals[column] as number) + (this.cells[index * SOURCES.length + column] as number);
  }
}
