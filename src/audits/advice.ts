import { isStartupAction } from '../plan/action.ts';
import { firstRequestOf } from '../plan/first-request.ts';
import { predictSaving } from '../plan/predict.ts';
import { WITHHELD } from '../plan/restraint.ts';
import { compareText, count, groupBy, maxBy, sum, sumKnown, unique } from '../support/collections.ts';
import { counted, list, usd } from '../support/format.ts';
import { HOLD_WORDING, priceImpact, titleOf, tokenImpact } from './advice-wording.ts';
import { type Audit, type Context, type DataOf, type Finding, table } from './audit.ts';

async function run(context: Context) {
  const { actions, removals, held } = await context.plan();
  // Skills share one listing, so what they save together is not the sum of what each saves alone.
  const trims = removals.filter(({ action }) => action.kind === 'trim-skill');
  const session = context.history.sessions.findLast((candidate) =>
    trims.some(({ item, reaches }) => item.loadouts.has(candidate.loadout) && reaches(candidate)),
  );
  const together =
    session &&
    predictSaving(
      firstRequestOf(context, session, removals, true),
      trims.map(({ action }) => action.id),
    );
  return {
    actions,
    trimmedTokens: together?.tokens ?? 0,
    held: held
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

function findings({ actions, trimmedTokens }: Data): Finding[] {
  const groups = groupBy(actions, ({ kind, target }) => (kind === 'trim-skill' ? kind : `${kind} ${target}`));
  return [...groups.values()].flatMap((group): Finding[] => {
    const largest = maxBy(group, ({ savedChars }) => savedChars ?? 0);
    if (!largest) return [];
    const targets = unique(group.map(({ target }) => target));
    const common = {
      title: titleOf(group),
      evidence: targets.length > 1 ? list(targets) : largest.evidence,
      actions: group.map(({ id }) => id),
    };
    if (isStartupAction(largest)) {
      const tokens = targets.length > 1 ? trimmedTokens : (largest.savedTokens ?? 0);
      return [{ ...common, unit: 'tokens', value: tokens, impact: tokenImpact(tokens) }];
    }
    const saved = sumKnown(group, ({ savedUsd }) => savedUsd);
    return [{ ...common, unit: 'usd', value: saved, impact: priceImpact(saved) }];
  });
}

export const advice: Audit<Data> = {
  id: 'advice',
  question: 'What should be switched off?',
  run,
  answer({ actions, held }) {
    const startup = actions.filter(isStartupAction);
    const withheld = held.find(({ reason }) => WITHHELD.has(reason));
    const early = count(held, ({ reason }) => reason === 'too-early');
    if (startup.length > 0) {
      const saved = sum(startup, ({ savedUsd }) => savedUsd);
      return `${counted(startup.length, 'change')} would take out what you do not use${saved > 0 ? `, which cost about ${usd(saved)} at list price over this period` : ''}.`;
    }
    if (withheld) return HOLD_WORDING[withheld.reason];
    return early > 0
      ? `Too early to say: ${counted(early, 'item')} went unused, but over too few sessions or days.`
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
    held: table({
      caption: 'Unused, but left alone',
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
