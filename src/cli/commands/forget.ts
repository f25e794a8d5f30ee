import { forgetProject } from '../../store/forget.ts';
import { findProject } from '../gather.ts';
import type { Options } from '../options.ts';
import { print } from '../terminal.ts';
import { isApproved, refuseReportOptions, withDatabase } from '../workspace.ts';

export async function forgetCommand(wanted: string, options: Options & { yes?: boolean }): Promise<void> {
  refuseReportOptions('forget', options);
  await withDatabase(options, async (store) => {
    const project = await findProject(store.db, wanted);
    if (!(await isApproved(`Delete every stored fact of ${project}? This cannot be undone.`, options)))
      return print('Nothing was changed.');
    await forgetProject(store, project);
    print(
      `Deleted the facts of ${project}. Its transcripts were not touched and will not be read again; new sessions will.`,
    );
  });
}
