import type { Edit } from '../setup/edit.ts';
import type { SettingsProblem } from '../setup/settings-syntax.ts';
import { UserError } from '../support/errors.ts';
import type { Editor, MadeEdit, Opening } from './editor.ts';
import { frontmatterEditor } from './frontmatter-editor.ts';
import { jsonEditor } from './json-editor.ts';
import { runSteps, type Splice } from './splice.ts';

export function editorOf(file: string): Editor {
  return file.endsWith('.md') ? frontmatterEditor : jsonEditor;
}

function refuse(file: string, problem: SettingsProblem | null): void {
  if (problem)
    throw new UserError(
      `${file}, line ${problem.line}: ${problem.reason}. Nothing was changed; mend it and run again.`,
    );
}

/** The text of `file` with the edits that it lacks. Whatever else an edit carries stays with it. */
export function makeEdits<Wanted extends Edit>(
  file: string,
  before: string,
  wanted: readonly Wanted[],
): { after: string; splices: Splice[]; edits: (Wanted & MadeEdit)[]; openings: Opening[] } {
  const editor = editorOf(file);
  refuse(file, editor.obstacleIn(before, wanted));
  const { text: after, taken } = runSteps(before, wanted, editor.make);
  if (editor.faultIn(after, [])) refuse(file, editor.faultIn(before, wanted));
  return {
    after,
    splices: taken.map(({ step }) => step.splice),
    edits: taken.map(({ task, step }) => ({ ...task, ...step.made })),
    openings: taken.flatMap(({ step }) => step.openings ?? []),
  };
}

/** The text of `file` without those of the edits that it still has, and without what was made to hold them. */
export function takeEditsBack(
  file: string,
  text: string,
  edits: readonly MadeEdit[],
  openings: readonly Opening[],
): string {
  const editor = editorOf(file);
  refuse(file, editor.obstacleIn(text, []));
  let result = runSteps(text, edits.toReversed(), editor.takeBack).text;
  for (const opening of openings.toSorted((a, b) => b.path.length - a.path.length))
    result = runSteps(result, [opening], editor.close).text;
  return result;
}
