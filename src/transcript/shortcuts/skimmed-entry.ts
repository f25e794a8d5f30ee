import { asName, asObject, type JsonObject, parseJson } from '../../json.ts';
import type { Entry, Origin, Reply, ToolResult } from '../entry.ts';

/** A row that was skimmed. It is parsed after all if anything more is asked of it, so nothing can go missing. */
export class SkimmedEntry implements Entry {
  readonly uuid: string | null;
  readonly parentUuid: string | null;
  private parsed: JsonObject | undefined;

  constructor(
    private readonly bytes: Buffer,
    readonly type: 'assistant' | 'user',
    uuid: string | undefined,
    parentUuid: string | undefined,
    readonly time: number | null,
    readonly origin: Origin,
    readonly reply: Reply | null,
    readonly results: readonly ToolResult[],
  ) {
    this.uuid = asName(uuid);
    this.parentUuid = asName(parentUuid);
  }

  get fields(): JsonObject {
    this.parsed ??= asObject(parseJson(this.bytes.toString()));
    return this.parsed;
  }
}
