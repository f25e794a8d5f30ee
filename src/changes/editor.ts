import type { Edit } from '../setup/edit.ts';
import type { SettingsProblem } from '../setup/settings-syntax.ts';
import type { Splice } from './splice.ts';

/** An edit that was made, with what it takes to reverse it in a file that has changed since. */
export interface MadeEdit extends Edit {
  /** The source text of the value that it replaced. */
  previous: string | null;
  /** How many steps of its path were there before. */
  existingDepth: number;
}

/** Edits one format of file, and leaves every other byte as it is. */
export interface Editor {
  problemIn(text: string, edits: readonly Edit[]): SettingsProblem | null;
  /** Null if the text already has it. */
  make(text: string, edit: Edit): { splice: Splice; made: MadeEdit } | null;
  /** Leaves the text alone if the value is no longer ours. */
  takeBack(text: string, made: MadeEdit): string;
}
