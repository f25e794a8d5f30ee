import { asArray, asName, asObject, asText, asTexts, type JsonObject } from '../support/json.ts';
import { type HookIdentity, identifyHook } from '../transcript/hooks.ts';
import type { Ownership } from './definitions.ts';

export interface Hook extends Ownership, HookIdentity {
  /** The settings or plugin file that defines it. */
  file: string;
  event: string;
  matcher: string | null;
  /** It has an `if`, so only some of the calls that match set it off. */
  isConditional: boolean;
  /** The client records a hook with a status message under that message. */
  statusDigest: string | null;
  /** The MCP server that it calls. */
  server: string | null;
}

/** What the client records as a hook's command. */
function recordedCommand({ type, command, args, url, prompt, server, tool }: JsonObject): string {
  if (type === 'mcp_tool') return `${asText(server)}/${asText(tool)}`;
  return [asText(command ?? url ?? prompt), ...asTexts(args)].join(' ');
}

/** The hooks of a `hooks` object, from settings or from a plugin. */
export function hooksIn(events: unknown, file: string, ownership: Ownership): Hook[] {
  return Object.entries(asObject(events)).flatMap(([event, groups]) =>
    asArray(groups)
      .map(asObject)
      .flatMap(({ matcher, hooks }) =>
        asArray(hooks)
          .map(asObject)
          .map((hook) => ({
            ...ownership,
            ...identifyHook(recordedCommand(hook), hook.prompt !== undefined),
            file,
            event,
            matcher: matcher === '*' ? null : asName(matcher),
            isConditional: hook.if !== undefined,
            statusDigest: identifyHook(asText(hook.statusMessage), true).commandDigest,
            server: asName(hook.server),
          })),
      ),
  );
}
