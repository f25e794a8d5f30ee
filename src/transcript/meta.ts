import { asName } from '../support/json.ts';
import { readJsonOrNothing } from '../support/read-files.ts';
import type { TranscriptFact } from './facts.ts';

export type Meta = Pick<TranscriptFact, 'agentType' | 'spawnId' | 'namedModel'>;

export function metaPathOf(transcriptPath: string): string {
  return transcriptPath.replace(/\.jsonl$/, '.meta.json');
}

/** The file beside a subagent's transcript. It only adds detail, so one that is damaged says nothing. */
export function readMeta(transcriptPath: string): Meta {
  const meta = readJsonOrNothing(metaPathOf(transcriptPath));
  return {
    agentType: meta.isFork === true ? 'fork' : asName(meta.agentType),
    spawnId: asName(meta.toolUseId),
    // With `modelNotNamed`, `model` is only what the client settled on.
    namedModel: meta.modelNotNamed === true ? 'inherit' : asName(meta.model),
  };
}
