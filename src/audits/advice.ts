import type { Evidence } from '../evidence/evidence.ts';
import { type Action, decisionOf } from '../plan/action.ts';
import type { Proposal } from '../plan/action-kind.ts';
import { followUps } from '../plan/follow-up.ts';
import { fixSetting } from '../plan/kinds/fix-setting.ts';
import { isStartupAction, kindOf } from '../plan/kinds/index.ts';
import { makePlan, type Plan } from '../plan/plan.ts';
import { predictSaving } from '../plan/predict.ts';
import { decisionsOf, reachIndex } from '../plan/reach.ts';
import { WITHHELD } from '../plan/removal/holds.ts';
import { carriedBy } from '../plan/starts.ts';
import { planSaving } from '../plan/together.ts';
import { compareText, count, sum, sumKnown } from '../support/collections.ts';
import { counted, list, usd } from '../support/format.ts';
import { HOLD_WORDING, priceImpact, tokenImpact } from './advice-wording.ts';
import { NOT_YET_SEEN } from './applied-changes.ts';
import { type Audit, type DataOf, type Finding, type Gathered, table } from './audit.ts';
import { type ProjectName, projectsInWords } from './project-name.ts';

const gathers = { plan: makePlan, planSaving, followUps };

/** One change, however many projects' files it goes to. Its evidence and its size are those of the one that saves most. */
function decisionFrom(proposals: Proposal[]) {
  const actions = proposals.map(({ action }) => action);
  const [{ decision, kind, target, evidence, loses, basis, savedChars, savedTokens, tools, windows }] = actions as [
    Action,
  ];
  const projects = actions.flatMap(({ project }) => project ?? []);
  return {
    id: decision,
    kind,
    target,
    isStartup: isStartupAction({ kind }),
    projects: projects.length === actions.length ? projects : null,
    files: actions.length,
    isUsedElsewhere: projects.length > 0 && Boolean(proposals[0]?.item?.uses.length),
    tools,
    windows,
    evidence,
    loses,
    basis,
    savedChars,
    savedTokens,
    savedUsd: sumKnown(actions, ({ savedUsd }) => savedUsd),
    savedUsdWithHaiku: sumKnown(actions, ({ savedUsdWithHaiku }) => savedUsdWithHaiku),
    savedUsdByUpdate: sumKnown(actions, ({ savedUsdByUpdate }) => savedUsdByUpdate ?? null),
  };
}

/** Skills share one listing, so what they save together is not the sum of what each saves alone. */
function trimmedTokens(evidence: Evidence, { proposals }: Plan): number {
  const trimsIn = reachIndex(
    evidence,
    proposals.filter(({ action }) => action.kind === 'trim-skill'),
  );
  const session = evidence.history.sessions.findLast(
    (one) => evidence.isOrdinary(one) && trimsIn(one).some(({ item }) => item?.loadouts.has(one.loadout)),
  );
  return session ? predictSaving(carriedBy(evidence, session), decisionsOf(trimsIn(session))).tokens : 0;
}

function run({ plan, planSaving: saving, followUps: followed }: Gathered<typeof gathers>, evidence: Evidence) {
  return {
    plan: saving,
    actions: plan.actions,
    decisions: [...Map.groupBy(plan.proposals, ({ action }) => action.decision).values()].map(decisionFrom),
    unseenChanges: new Set(
      followed
        .filter(({ action, sessionsSince }) => sessionsSince === 0 && isStartupAction(action))
        .map(({ action }) => decisionOf(action)),
    ).size,
    /** Whether any session records what it loaded. */
    isLoadKnown: evidence.history.sessions.some(({ loadout }) => loadout.schemas !== null),
    trimmedTokens: trimmedTokens(evidence, plan),
    held: plan.held
      .map(({ item: { kind, name, owner, plugin }, reason, evidence }) => ({
        kind,
        name,
        owner,
        plugin,
        reason,
        evidence,
      }))
      .sort((a, b) => compareText(a.reason, b.reason) || compareText(a.kind, b.kind) || compareText(a.name, b.name)),
  };
}

type Data = DataOf<typeof run>;

/** The section that shows why a kind of action is advised. */
const EVIDENCE_FOR: Partial<Record<string, string>> = {
  'deny-tool': 'unused-tools',
  'disable-server': 'server-costs',
  'trim-skill': 'extensions',
  'deny-agent': 'extensions',
  'disable-plugin': 'extensions',
  'pin-model': 'subagents',
  'default-model': 'subagents',
  'limit-tools': 'subagent-startup',
  'limit-depth': 'subagent-startup',
  'compact-window': 'dear-sessions',
};

const ARTIFACT_SWITCH =
  'It also has a switch of its own, "enableArtifact": false in settings.json, which no other file overrides.';

function findings({ decisions, trimmedTokens }: Data, nameOf: ProjectName): Finding[] {
  // A mend is told with its fault.
  const groups = Map.groupBy(
    decisions.filter(({ kind }) => kind !== fixSetting.name),
    ({ id, kind }) => (kind === 'trim-skill' ? kind : id),
  );
  return [...groups.values()].map((group): Finding => {
    const [first] = group as [Data['decisions'][number]];
    const isSingle = group.length === 1;
    const where = isSingle && first.projects ? ` in ${projectsInWords(first.projects, nameOf)}` : '';
    const common = {
      title: kindOf(first).title(isSingle ? first.target : counted(group.length, 'unused skill')) + where,
      evidence: isSingle ? first.evidence : list(group.map(({ target }) => target)),
      actions: group.map(({ id }) => id),
      basis: first.basis,
      anchor: isSingle && first.isUsedElsewhere ? 'profiles' : EVIDENCE_FOR[first.kind],
      advice: first.id === 'deny-tool:Artifact' ? ARTIFACT_SWITCH : undefined,
    };
    const tokens = isSingle ? (first.savedTokens ?? 0) : trimmedTokens;
    return first.isStartup
      ? {
          ...common,
          unit: 'tokens',
          value: tokens,
          savedUsd: sumKnown(group, ({ savedUsd }) => savedUsd),
          impact: tokenImpact(tokens),
        }
      : { ...common, unit: 'usd', value: first.savedUsd, impact: priceImpact(first.savedUsd) };
  });
}

export const advice: Audit<Data> = {
  id: 'advice',
  question: 'What should be switched off?',
  isUnfiltered: true,
  gathers,
  run,
  answer({ decisions, held, unseenChanges, isLoadKnown }) {
    const startup = decisions.filter(({ isStartup }) => isStartup);
    const withheld = held.find(({ reason }) => WITHHELD.has(reason));
    const early = count(held, ({ reason }) => reason === 'too-early');
    if (startup.length > 0) {
      const saved = sum(startup, ({ savedUsd }) => savedUsd);
      const others =
        held.length > 0
          ? ` ${counted(held.length, 'other item had no call, but is', 'other items had no call, but are')} left alone.`
          : '';
      return `${counted(startup.length, 'change')} would take out things that you do not use${saved > 0 ? `, and with them about ${usd(saved)} of this period’s spend` : ''}.${others}`;
    }
    if (unseenChanges > 0)
      return `${NOT_YET_SEEN}: ${counted(unseenChanges, 'change takes', 'changes take')} out what you do not use.`;
    if (withheld) return HOLD_WORDING[withheld.reason];
    if (early > 0) return `Too early to say: ${counted(early, 'item')} went unused, but over too few sessions or days.`;
    if (!isLoadKnown) return 'It cannot be told: no session records which tools it loaded.';
    return held.length > 0
      ? `Nothing can be switched off: ${counted(held.length, 'item had no call, but is', 'items had no call, but are')} left alone for a reason.`
      : 'Nothing that is loaded can be shown to be unused.';
  },
  findings,
  tables: {
    actions: table({
      caption: 'Actions',
      empty: 'No action is advised.',
      rows: (data: Data) => data.actions,
      columns: {
        id: ['Action', 'text'],
        kind: ['Kind', 'text'],
        target: ['Target', 'text'],
        savedTokens: ['Tokens a request', 'number'],
        savedUsd: ['Over the period', 'usd'],
        file: ['File', 'path'],
      },
    }),
    decisions: table({
      caption: 'Changes',
      empty: 'No change is advised.',
      rows: (data: Data) => data.decisions,
      columns: {
        id: ['Change', 'text'],
        savedTokens: ['Tokens a request', 'number'],
        savedUsd: ['Over the period', 'usd'],
        basis: ['Basis', 'text'],
        files: ['Files', 'number'],
        evidence: ['Evidence', 'prose'],
      },
    }),
    held: table({
      caption: 'No call, but left alone',
      empty: 'Nothing unused was left alone.',
      rows: (data: Data) => data.held.map((row) => ({ ...row, why: HOLD_WORDING[row.reason] })),
      columns: {
        name: ['Name', 'text'],
        kind: ['Kind', 'text'],
        why: ['Why', 'prose'],
        evidence: ['Evidence', 'prose'],
      },
    }),
  },
};
