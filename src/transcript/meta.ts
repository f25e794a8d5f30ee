import { asCount, asName, type JsonObject } from '../support/json.ts';
import { readJsonOrNothing } from '../support/read-files.ts';
import type { TranscriptFact } from './facts.ts';

export type Meta = Pick<TranscriptFact, 'agentType' | 'spawnId' | 'namedModel' | 'spawnDepth'> &
  Partial<Pick<TranscriptFact, 'team'>>;

export function metaPathOf(transcriptPath: string): string {
  return transcriptPath.replace(/\.jsonl$/, '.meta.json');
}

function agentTypeIn({ agentType, customAgentType, isFork, taskKind, teamName, name }: JsonObject): string | null {
  if (isFork === true) return 'fork';
  // A teammate's `agentType` is its name.
  const isTeammate = taskKind === 'in_process_teammate' || (Boolean(teamName) && agentType === name);
  return asName(customAgentType) ?? (isTeammate ? 'general-purpose' : asName(agentType));
}

/** The file beside a subagent's transcript. It only adds detail, so one that is damaged says nothing. */
export function readMeta(transcriptPath: string): Meta {
  const meta = readJsonOrNothing(metaPathOf(transcriptPath));
  return {
    agentType: agentTypeIn(meta),
    spawnId: asName(meta.toolUseId),
    // With `modelNotNamed`, `model` is only what the client settled on.
    namedModel: meta.modelNotNamed === true ? 'inherit' : asName(meta.model),
    spawnDepth: asCount(meta.spawnDepth),
    ...(asName(meta.teamName) && { team: asName(meta.teamName) }),
  };
}
