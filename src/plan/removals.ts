import { BUILT_IN_TOOLS, goesWithWorkflows, isMcpTool, WORKFLOW_SKILLS } from '../catalog/tools.ts';
import type { Evidence } from '../history/evidence.ts';
import { type Item, type ItemKind, lastUseOf, type Use } from '../history/items.ts';
import { driftIn, isSwitchedOff, type SessionSpan, sessionsWith } from '../history/presence.ts';
import type { Transcript } from '../history/transcript.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import { decidingFile } from '../setup/settings.ts';
import type { Kept } from '../store/decisions.ts';
import { memoize } from '../support/collections.ts';
import { counted, date, number, span } from '../support/format.ts';
import { type Action, editOf, type StartupKind } from './action.ts';
import { type Place, Places } from './places.ts';
import { driftHold, type Hold, holdOn, isCountedByClient, isEnough, isRecent, NEEDED, usesOf } from './restraint.ts';

export interface Removal {
  action: Action;
  item: Item;
  /** Whether it changes what this transcript's project would load. */
  reaches: (transcript: Transcript) => boolean;
}

/** Whether a removal takes an item out: itself, one of its parts, or a skill that goes with its switch. */
export function cuts({ item, action }: Removal, other: Item): boolean {
  return other.lineage.includes(item) || (action.bySwitch === true && goesWithWorkflows(other));
}

export interface Held {
  item: Item;
  reason: Hold;
  evidence: string;
}

/** Wholes come before their parts, which need no action once the whole has one. */
export const ACTION_KINDS: ReadonlyMap<ItemKind, StartupKind> = new Map([
  ['plugin', 'disable-plugin'],
  ['server', 'disable-server'],
  ['tool', 'deny-tool'],
  ['skill', 'trim-skill'],
  ['agent', 'deny-agent'],
]);

const LOSSES: Record<Exclude<ItemKind, 'tool'>, string> = {
  plugin: 'Its skills, agents and servers. It stays installed.',
  server: 'Its tools and instructions. Its configuration stays.',
  skill:
    'Claude sees the name without the description, so it is less likely to pick the skill unasked. The skill still works.',
  agent: 'Claude can no longer delegate to it. Its file stays.',
};

export function loadedSentence(loaded: SessionSpan, sessions: readonly Transcript[]): string {
  return `loaded in ${number(loaded.sessions)} of ${counted(sessions.length, 'session')}, 0 calls, ${span(loaded.from, loaded.to)}`;
}

function lossOf({ kind, name }: Item): string {
  return kind === 'tool'
    ? `You lose ${BUILT_IN_TOOLS.get(name)?.gives ?? 'whatever this tool does; it is newer than this audit'}.`
    : LOSSES[kind];
}

/** Decides, for one config folder, what to switch off and where. */
export function planRemovals(
  evidence: Evidence,
  installation: Installation,
  kept: readonly Kept[],
  scanIncomplete: boolean,
): { removals: Removal[]; held: Held[] } {
  const { configDir } = installation;
  const places = new Places(evidence.history, installation);
  const { everywhere } = places;
  const version = everywhere.sessions.at(-1)?.version ?? null;
  const drift = driftIn(everywhere.sessions);
  const removals: Removal[] = [];
  const held = new Map<Item, Held>();

  const covers = (item: Item, { file }: Place): boolean =>
    removals.some(
      (removal) =>
        (removal.action.project === null || removal.action.file === file) &&
        removal.item !== item &&
        cuts(removal, item),
    );
  const isKept = (item: Item, { file }: Place): boolean =>
    item.lineage.some(({ kind, name }) =>
      kept.some(
        (entry) =>
          entry.kind === ACTION_KINDS.get(kind) &&
          entry.target === name &&
          (file === everywhere.file || [file, everywhere.file].includes(entry.file)),
      ),
    );

  function consider(item: Item, kind: StartupKind, place: Place, uses: Use[], usedElsewhere: boolean): void {
    const { presence, session: newest } = evidence.presence(item, place.sessions);
    if (presence !== 'loaded' || !newest || isSwitchedOff(item, place.profile) || covers(item, place)) return;
    const lastUse = uses.length > 0 ? lastUseOf(uses) : undefined;
    const loaded = sessionsWith(item.loadoutsInFull, place.sessions, lastUse);
    const notes = [
      loadedSentence(loaded, place.sessions),
      lastUse !== undefined && `last used ${date(lastUse)}`,
      usedElsewhere && 'used in another project',
      item.kind === 'tool' && newest.loadout.schemas === 'table' && 'going by the table for this client version',
    ]
      .filter(Boolean)
      .join('; ');

    const bySwitch =
      item.name === 'Workflow' &&
      item.kind === 'tool' &&
      newest.loadout.parts.some(([part, name]) => part === 'skill' && WORKFLOW_SKILLS.includes(name));
    const change = { kind, target: item.name, file: place.file, bySwitch };
    const edit = editOf(change);
    // Lists merge across files, but a single value is decided by the strongest file that has it.
    const isOverruledIn = memoize((profile: Profile | undefined): boolean => {
      const file = edit.append ? undefined : profile && decidingFile(profile.settings, ...edit.path);
      return file !== undefined && (file.level === 'managed' || (file.level === 'project' && place === everywhere));
    });
    const reason =
      holdOn(evidence, item, installation, version) ??
      (!usedElsewhere && isCountedByClient(evidence, item) ? 'counted-by-client' : null) ??
      (isKept(item, place) ? 'kept' : null) ??
      (isOverruledIn(place.profile) ? 'set-elsewhere' : null) ??
      (scanIncomplete ? 'incomplete-scan' : driftHold(item, drift)) ??
      (isEnough(loaded, place === everywhere ? NEEDED.sessions : NEEDED.projectSessions) ? null : 'too-early') ??
      (item.owner === 'connector' ? 'connector' : null);
    if (reason !== null) {
      if (!usedElsewhere && !held.has(item)) held.set(item, { item, reason, evidence: notes });
      return;
    }
    held.delete(item);
    removals.push({
      item,
      action: {
        id: '',
        ...change,
        configDir,
        project: place.project,
        evidence: notes,
        loses: lossOf(item),
        savedChars: 0,
        savedTokens: 0,
        savedUsd: null,
        savedUsdWithHaiku: null,
      },
      reaches: (transcript) =>
        transcript.configDirs.includes(configDir) &&
        places.includes(place, transcript) &&
        !isOverruledIn(places.profileOf(transcript)),
    });
  }

  for (const [itemKind, kind] of ACTION_KINDS) {
    for (const item of evidence.items.ofKind(itemKind)) {
      if (item.loadouts.size === 0 || (itemKind === 'tool' && isMcpTool(item.name))) continue;
      const uses = usesOf(evidence, item);
      const recent = uses.filter(({ lastAt }) => isRecent(evidence, lastAt));
      const usedElsewhere = recent.length > 0;
      for (const place of usedElsewhere ? places.notUsing(item, recent) : places.homesOf(item)) {
        const usesThere = uses.filter(({ transcript }) => places.includes(place, transcript));
        consider(item, kind, place, usesThere, usedElsewhere);
      }
    }
  }
  return { removals, held: [...held.values()] };
}
