import { add } from '../edits.ts';
import { removalKind } from '../removal/removal-kind.ts';

export const disableServer = removalKind({
  itemKind: 'server',
  title: (target) => `Switch off the ${target} server`,
  edit: ({ target }) => add({ serverName: target }, 'deniedMcpServers'),
  loses: () => 'Its tools and instructions. Its configuration stays.',
  goesByProject: () => true,
});
