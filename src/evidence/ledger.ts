import { conversations } from '../gather/conversations.ts';
import { type Ledger, ledgerOf } from '../ledger/ledger.ts';
import type { Inquiry } from './evidence.ts';
import type { Transcript } from './transcript.ts';

/** A transcript, with what its requests paid for. */
export type Charged = NonNullable<ReturnType<Ledger['accounts']['get']>> & { transcript: Transcript };

export interface Books extends Omit<Ledger, 'accounts'> {
  /** Of the filter's project, at any time; and of those, the ones with something inside the filter. */
  accounts: Charged[];
  shown: Charged[];
  /** The shown ones again, each session's with its subagents'. */
  bySession: ReadonlyMap<string, Charged[]>;
}

/** The ledger, joined to the history. */
export async function ledger({ gather, history }: Inquiry): Promise<Books> {
  const { project } = history.filter;
  const inProject = (await gather(conversations)).filter(
    ({ transcriptId }) => project === null || history.byId.get(transcriptId)?.project === project,
  );
  const whole = ledgerOf(inProject);
  const accounts = history.transcripts.flatMap((transcript) => {
    const account = whole.accounts.get(transcript.id);
    return account ? { ...account, transcript } : [];
  });
  const shown = accounts.filter(({ transcript }) => transcript.shown);
  return { ...whole, accounts, shown, bySession: Map.groupBy(shown, ({ transcript }) => transcript.session) };
}

export const isMain = ({ transcript }: Charged): boolean => transcript.agentId === null;
