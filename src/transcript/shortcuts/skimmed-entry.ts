import { asName, asObject, type JsonObject, parseJson } from '../../json.ts';
import type { Attachment, Entry, Origin, Reply, ToolResult } from '../entry.ts';
import type { Line } from '../lines.ts';

/** A row that was skimmed. It is parsed after all if anything more is asked of it, so nothing can go missing. */
export class SkimmedEntry implements Entry {
  readonly uuid: string | null;
  readonly parentUuid: string | null;
  private parsed: JsonObject | undefined;

  constructor(
    private readonly line: Line,
    readonly type: 'assistant' | 'user' | 'attachment',
    uuid: string | undefined,
    parentUuid: string | undefined,
    readonly time: number | null,
    readonly origin: Origin,
    readonly reply: Reply | null,
    readonly results: readonly ToolResult[],
    readonly attachment: Attachment | null,
  ) {
    this.uuid = asName(uuid);
    this.parentUuid = asName(parentUuid);
  }

  get fields(): JsonObject {
    this.parsed ??= asObject(parseJson(this.line.bytes.toString()));
    return this.parsed;
  }
}
