import { asName, asObject, type JsonObject } from '../../support/json.ts';
import { type Attachment, type Entry, NONE, type Origin, type Reply, type ToolResult } from '../entry.ts';
import type { Line } from '../lines.ts';

type Content = Pick<Entry, 'type'> & Partial<Pick<Entry, 'reply' | 'results' | 'attachment'>>;

/** A row that was skimmed. It is parsed after all if anything more is asked of it, so nothing can go missing. */
export class SkimmedEntry implements Entry {
  readonly type: unknown;
  readonly uuid: string | null;
  readonly parentUuid: string | null;
  readonly reply: Reply | null;
  readonly results: readonly ToolResult[];
  readonly attachment: Attachment | null;
  private parsed: JsonObject | undefined;

  constructor(
    private readonly line: Line,
    uuid: string | undefined,
    parentUuid: string | undefined,
    readonly time: number | null,
    readonly origin: Origin,
    { type, reply = null, results = NONE, attachment = null }: Content,
  ) {
    this.type = type;
    this.uuid = asName(uuid);
    this.parentUuid = asName(parentUuid);
    this.reply = reply;
    this.results = results;
    this.attachment = attachment;
  }

  get fields(): JsonObject {
    this.parsed ??= asObject(JSON.parse(this.line.bytes.toString()));
    return this.parsed;
  }
}
