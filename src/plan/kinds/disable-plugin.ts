import { set } from '../edits.ts';
import { removalKind } from '../removal/removal-kind.ts';

export const disablePlugin = removalKind({
  itemKind: 'plugin',
  title: (target) => `Switch off the ${target} plugin`,
  edit: ({ target }) => set(false, 'enabledPlugins', target),
  loses: () => 'Its skills, agents and servers. It stays installed.',
  goesByProject: () => true,
});
