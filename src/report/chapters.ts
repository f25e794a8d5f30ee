import type { Audit } from '../audits/audit.ts';
import { ALL_AUDITS, type AuditData } from '../audits/result.ts';

interface Chapter {
  /** Also the name of its picture, in `templates/chapters`. */
  id: string;
  title: string;
  /** Audits, each of which is a fold. The answer of the first opens the chapter. */
  sections: string[];
}

const CHAPTERS: Chapter[] = [
  {
    id: 'unused',
    title: 'Loaded and unused',
    sections: ['advice', 'unused-tools', 'tools', 'extensions', 'server-costs', 'profiles'],
  },
  { id: 'startup', title: 'Startup', sections: ['startup', 'startup-growth', 'repeated-text'] },
  { id: 'subagents', title: 'Subagents', sections: ['subagents', 'subagent-startup'] },
  {
    id: 'spend',
    title: 'Spend',
    sections: ['spend', 'dear-sessions', 'heavy-results', 'rebuilds', 'windows', 'periods', 'sessions'],
  },
  { id: 'friction', title: 'Friction', sections: ['time', 'hooks', 'failures', 'habits', 'settings'] },
  { id: 'coverage', title: 'Coverage', sections: ['coverage'] },
];

/** What has changed, and what is waiting, belong to the verdict, above the chapters. */
const IN_VERDICT = ['follow-up', 'waiting'];

export function chapters(): Chapter[] {
  const placed = [...IN_VERDICT, ...CHAPTERS.flatMap(({ sections }) => sections)];
  const stray = ALL_AUDITS.find(({ id }) => !placed.includes(id));
  if (stray) throw new Error(`The audit ${stray.id} is in no chapter of src/report/chapters.ts.`);
  return CHAPTERS;
}

export const auditOf = (section: string): Audit<AuditData> | undefined => ALL_AUDITS.find(({ id }) => id === section);
