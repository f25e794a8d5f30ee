import type { Edit } from '../setup/edit.ts';
import type { SettingsProblem } from '../setup/settings-syntax.ts';
import type { Step } from './splice.ts';

/** An edit that was made, with what it takes to reverse it in a file that has changed since. */
export interface MadeEdit extends Edit {
  /** The source text that it replaced or removed. */
  previous: string | null;
  /** For a removal: how many members stood before it, and how many like it stayed. */
  place?: { index: number; twins: number };
}

/** An object or list that an edit had to make, or was the first to fill. */
export interface Opening {
  path: string[];
  /** The white space that it held. Null if it was not there. */
  blank: string | null;
}

export interface EditStep extends Step {
  made: MadeEdit;
  openings?: Opening[];
}

/** An edit as lines of a diff. */
export interface Hunk {
  under: string;
  removed: string | null;
  inserted: string | null;
}

/** Edits one format of file, and leaves every other byte as it is. */
export interface Editor {
  /** Why these edits have no place in the text. */
  obstacleIn(text: string, edits: readonly Edit[]): SettingsProblem | null;
  /** Why the client would ignore the text, unless each of the edits mends one such cause. */
  faultIn(text: string, edits: readonly Edit[]): SettingsProblem | null;
  /** Null if the text already has it. */
  make(text: string, edit: Edit): EditStep | null;
  /** Null if the value is no longer ours. */
  takeBack(text: string, made: MadeEdit): Step | null;
  /** Null unless it is empty again. */
  close(text: string, opening: Opening): Step | null;
  hunkOf(made: MadeEdit): Hunk;
}
