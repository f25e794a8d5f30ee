import type { Audit } from '../audits/audit.ts';
import { redact } from '../audits/redact.ts';
import { type AuditData, runAudits } from '../audits/result.ts';
import { aliasSalt } from '../store/decisions.ts';
import type { Options } from './options.ts';
import { withHistory } from './with-history.ts';

/** Runs the audits, and cleans their data as the options ask. */
export function auditData(
  options: Options & { skipIngest?: boolean },
  audits?: readonly Audit<AuditData>[],
): Promise<AuditData> {
  return withHistory(options, ({ examine }) =>
    examine(async (evidence) => {
      let data = await runAudits(evidence, audits);
      if (options.demo)
        data = (await import('../demo/demo-home.ts')).withDemoPaths(data, evidence.installations[0]?.configDir ?? '');
      return options.redact ? redact(data, options.demo ? '' : await aliasSalt(evidence.db)) : data;
    }),
  );
}
