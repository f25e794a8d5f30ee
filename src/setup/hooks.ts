import { asArray, asName, asObject, asText, asTexts } from '../support/json.ts';
import { type HookIdentity, identifyHook } from '../transcript/hooks.ts';
import type { Ownership } from './definitions.ts';

export interface Hook extends Ownership, HookIdentity {
  /** The settings or plugin file that defines it. */
  file: string;
  event: string;
  matcher: string | null;
  /** The client records a hook with a status message under that message. */
  statusDigest: string | null;
  /** The MCP server that it calls. */
  server: string | null;
}

/** The hooks of a `hooks` object, from settings or from a plugin. */
export function hooksIn(events: unknown, file: string, ownership: Ownership): Hook[] {
  return Object.entries(asObject(events)).flatMap(([event, groups]) =>
    asArray(groups)
      .map(asObject)
      .flatMap(({ matcher, hooks }) =>
        asArray(hooks)
          .map(asObject)
          .map(({ command, args, url, prompt, statusMessage, server }) => ({
            ...ownership,
            // The client records a command and its `args` joined by spaces.
            ...identifyHook([asText(command ?? url ?? prompt), ...asTexts(args)].join(' '), prompt !== undefined),
            file,
            event,
            matcher: matcher === '*' ? null : asName(matcher),
            statusDigest: identifyHook(asText(statusMessage), true).commandDigest,
            server: asName(server),
          })),
      ),
  );
}
