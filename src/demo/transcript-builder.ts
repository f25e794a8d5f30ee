import { digest } from '../support/digest.ts';

type Fields = Record<string, unknown>;

export interface Setting {
  sessionId: string;
  cwd: string;
  version: string;
  model: string;
  startedAt: number;
  agentId?: string;
}

/** What a conversation starts with. Each map is from a name to its size in characters. */
export interface Loaded {
  tools?: Record<string, number>;
  deferred?: string[];
  skills?: Record<string, number>;
  agents?: Record<string, number>;
  servers?: Record<string, number>;
  instructions?: Record<string, number>;
}

export interface CallOutcome {
  result?: string;
  isError?: boolean;
  ms?: number;
  /** More fields for the result's row. */
  fields?: Fields;
  /** Runs between the call and its result, with the call's id. */
  meanwhile?: (id: string) => void;
}

/** A folder's name under `projects`. */
export function slug(folder: string): string {
  return folder.replace(/[^A-Za-z0-9]/g, '-');
}

export function filler(start: string, chars: number): string {
  return start.padEnd(chars, 'sample text ');
}

/** Writes a made-up conversation in the client's layout, for the demo, the tests and the benchmark. */
export class TranscriptBuilder {
  readonly rows: Fields[] = [];
  time: number;
  /** The output of each reply from here on. */
  replyTokens = 150;
  private serial = 0;
  private parentUuid: string | null = null;
  private cachedTokens = 0;
  private newTokens = 0;
  private lastReplyAt = 0;
  private startupTokens: number | undefined;

  constructor(readonly setting: Setting) {
    this.time = setting.startedAt;
  }

  newId(prefix = ''): string {
    return prefix + digest(`${this.setting.sessionId} ${this.setting.agentId} ${++this.serial}`);
  }

  wait(ms: number): this {
    this.time += Math.round(ms);
    return this;
  }

  /** `before` and `after` stand on either side of the row's id and time, as the client's fields do. */
  row(before: Fields, after: Fields = {}): this {
    const { sessionId, cwd, version, agentId } = this.setting;
    const uuid = this.newId();
    const timestamp = new Date(this.time).toISOString();
    this.rows.push({
      parentUuid: this.parentUuid,
      isSidechain: agentId !== undefined,
      agentId,
      ...before,
      uuid,
      timestamp,
      ...after,
      entrypoint: 'cli',
      cwd,
      sessionId,
      version,
    });
    this.parentUuid = uuid;
    return this;
  }

  prompt(content: string): this {
    this.newTokens += content.length / 2.8;
    return this.row({ type: 'user', message: { role: 'user', content } });
  }

  attach(attachment: Fields): this {
    return this.row({ attachment, type: 'attachment' });
  }

  startup({ tools, deferred, skills, agents, servers, instructions }: Loaded): this {
    const entries = (sizes: Record<string, number>, mark: (name: string) => string): string[] =>
      Object.entries(sizes).map(([name, chars]) => filler(mark(name), chars));
    const listed = (name: string): string => `- ${name}: `;
    const from = this.rows.length;
    if (deferred)
      this.attach({ type: 'deferred_tools_delta', addedNames: deferred, addedLines: deferred, removedNames: [] });
    if (agents)
      this.attach({
        type: 'agent_listing_delta',
        addedTypes: Object.keys(agents),
        addedLines: entries(agents, listed),
      });
    if (servers)
      this.attach({
        type: 'mcp_instructions_delta',
        addedNames: Object.keys(servers),
        addedBlocks: entries(servers, (name) => `## ${name}\n`),
      });
    if (skills) {
      const lines = Object.entries(skills).map(([name, chars]) =>
        chars > 0 ? filler(listed(name), chars) : `- ${name}`,
      );
      this.attach({ type: 'skill_listing', content: lines.join('\n'), isInitial: true, names: Object.keys(skills) });
    }
    if (instructions)
      this.attach({
        type: 'instructions',
        files: Object.entries(instructions).map(([path, chars]) => ({
          path,
          type: 'Project',
          content: filler('', chars),
        })),
      });
    if (tools) {
      const schemas = Object.entries(tools).map(([name, chars]) => ({
        name,
        schema: { name, description: filler('', chars - JSON.stringify({ name, description: '' }).length) },
      }));
      this.attach({ type: 'prompt_snapshot', systemPrompt: [filler('', 7000)], tools: schemas });
    }
    this.newTokens += JSON.stringify(this.rows.slice(from)).length / 2.6;
    return this;
  }

  /** One request, a line for each block. `message` overrides its fields. */
  reply(blocks: Fields[], message: Fields = {}): this {
    const isCold = this.time - this.lastReplyAt > 5 * 60_000;
    const written = Math.round(this.newTokens + (isCold ? this.cachedTokens : 0));
    const usage = {
      input_tokens: 3,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: isCold ? 0 : this.cachedTokens,
      output_tokens: this.replyTokens,
    };
    const common = { model: this.setting.model, id: this.newId('msg_'), role: 'assistant' };
    const stop_reason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
    const requestId = this.newId('req_');
    this.wait(1500 + this.replyTokens * 15);
    for (const block of blocks)
      this.row({
        message: { ...common, content: [block], stop_reason, usage, ...message },
        requestId,
        type: 'assistant',
      });
    this.cachedTokens = usage.cache_read_input_tokens + written;
    this.startupTokens ??= this.cachedTokens;
    this.newTokens = this.replyTokens;
    this.lastReplyAt = this.time;
    return this;
  }

  say(text = 'Done.'): this {
    return this.reply([{ type: 'text', text }]);
  }

  result(id: string, { result = 'ok', isError, ms = 50, fields }: CallOutcome = {}): this {
    this.newTokens += result.length / 2.8;
    const content = [{ tool_use_id: id, type: 'tool_result', content: result, is_error: isError }];
    return this.wait(ms).row(
      { type: 'user', message: { role: 'user', content } },
      { toolUseResult: { stdout: result }, ...fields, sourceToolAssistantUUID: this.parentUuid },
    );
  }

  call(name: string, input: Fields = {}, outcome: CallOutcome = {}): this {
    const id = this.newId('toolu_');
    this.reply([{ type: 'tool_use', id, name, input }]);
    outcome.meanwhile?.(id);
    return this.result(id, outcome);
  }

  /** The tokens that its next request would send. */
  get context(): number {
    return Math.round(this.cachedTokens + this.newTokens);
  }

  /** Replaces all but the startup with a summary. */
  compact(summaryChars = 40_000): this {
    const compactMetadata = { trigger: 'auto', preTokens: this.context };
    this.wait(100_000).row({ type: 'system', subtype: 'compact_boundary' }, { compactMetadata });
    this.cachedTokens = this.startupTokens ?? 0;
    this.newTokens = summaryChars / 2.8;
    const message = { role: 'user', content: filler('This session is being continued. ', summaryChars) };
    return this.row({ type: 'user', message, isCompactSummary: true });
  }

  /** The refusal that the client records at a usage limit. */
  refuse(): this {
    const content = [{ type: 'text', text: 'You have hit your limit.' }];
    const usage = { input_tokens: 0, output_tokens: 0 };
    const message = { id: this.newId(), model: '<synthetic>', role: 'assistant', usage, content };
    return this.wait(500).row({ type: 'assistant' }, { message, error: 'rate_limit', isApiErrorMessage: true });
  }

  hook(hookName: string, command: string, durationMs: number, fields: Fields = {}): this {
    const hook = {
      type: 'hook_success',
      hookName,
      toolUseID: this.newId(),
      hookEvent: hookName.split(':')[0],
      command,
      durationMs,
    };
    return this.wait(durationMs).attach({ ...hook, ...fields });
  }

  /** Spawns a subagent, lets `work` write its conversation, and gives it back. */
  delegate(input: Fields, model: string, work: (child: TranscriptBuilder) => void): TranscriptBuilder {
    const agentId = this.newId('a');
    const child = new TranscriptBuilder({ ...this.setting, model, agentId });
    this.call(
      'Agent',
      { prompt: 'Do one part.', ...input },
      {
        fields: { toolUseResult: { status: 'completed', agentId, resolvedModel: model } },
        meanwhile: () => {
          child.time = this.time;
          work(child.prompt('Do one part.'));
          this.time = child.say().time;
        },
      },
    );
    return child;
  }

  /** Its place under a config folder's `projects`. */
  get path(): string {
    const { cwd, sessionId, agentId } = this.setting;
    return `${slug(cwd)}/${sessionId}${agentId === undefined ? '' : `/subagents/agent-${agentId}`}.jsonl`;
  }

  toString(): string {
    return this.rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  }
}
