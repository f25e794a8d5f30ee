import type { Scope } from './scope.ts';

export function ingestGaps({ db }: Scope) {
  return db.selectFrom('ingestGaps').selectAll().orderBy('startedAt').execute();
}
