import { groupBy } from '../support/collections.ts';
import { digest } from '../support/digest.ts';
import { baseName } from '../support/format.ts';
import type { Action } from './action.ts';

type Named = Pick<Action, 'id' | 'kind' | 'target' | 'file' | 'project'>;

/** Gives each action a readable id that needs no quoting in a shell. Those that would clash get a mark of their own. */
export function assignIds(actions: readonly Named[]): void {
  const plain = ({ kind, target, project }: Named): string =>
    `${kind}:${target}${project === null ? '' : `/${baseName(project)}`}`;
  for (const [id, group] of groupBy(actions, (action) => plain(action).replace(/[^\w@:./-]/g, '_'))) {
    for (const action of group) {
      const isClear = group.length === 1 && id === plain(action);
      action.id = isClear ? id : `${id}-${digest(`${action.target} ${action.file}`).slice(0, 4)}`;
    }
  }
}
