/** One change to a text. It holds only what went out and what came in, so it can be stored. */
export interface Splice {
  offset: number;
  removed: string;
  inserted: string;
}

export interface Step {
  splice: Splice;
  /** It can be made together with any other such step that was worked out on the same text. */
  isIndependent?: boolean;
  /** Its task needs another step after this one. */
  isPartial?: boolean;
}

export function spliceOf(text: string, from: number, to: number, inserted = ''): Splice {
  return { offset: from, removed: text.slice(from, to), inserted };
}

function applySplice(text: string, { offset, removed, inserted }: Splice): string {
  return text.slice(0, offset) + inserted + text.slice(offset + removed.length);
}

export function reverseSplices(text: string, splices: readonly Splice[]): string {
  return splices.reduceRight(
    (current, { offset, removed, inserted }) => applySplice(current, { offset, removed: inserted, inserted: removed }),
    text,
  );
}

/** Carries out every task. Independent steps share a round, so a file is parsed a few times and not once a task. */
export function runSteps<Task, Taken extends Step>(
  original: string,
  tasks: readonly Task[],
  stepFor: (text: string, task: Task) => Taken | null,
): { text: string; taken: { task: Task; step: Taken }[] } {
  const taken: { task: Task; step: Taken }[] = [];
  let text = original;
  for (let left = tasks; left.length > 0;) {
    const open = left.flatMap((task) => {
      const step = stepFor(text, task);
      return step ? [{ task, step }] : [];
    });
    const together = open.filter(({ step }) => step.isIndependent);
    const round = together.length > 0 ? together : open.slice(0, 1);
    // From the end of the text, so that no splice moves the next one.
    for (const next of round.toSorted((a, b) => a.step.splice.offset - b.step.splice.offset).reverse()) {
      text = applySplice(text, next.step.splice);
      taken.push(next);
    }
    const finished = new Set(round.filter(({ step }) => !step.isPartial));
    left = open.filter((next) => !finished.has(next)).map(({ task }) => task);
  }
  return { text, taken };
}

export function lineEndingOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
