import programs from '../../data/programs.json';

const SAME_JOB: ReadonlyMap<string, string> = new Map(Object.entries(programs.sameJobAsServer));

export const SAME_JOB_PROGRAMS: readonly string[] = [...SAME_JOB.values()];

/** Programs whose names tell nothing about their user. */
export const COMMON_PROGRAMS: readonly string[] = [...programs.common, ...SAME_JOB_PROGRAMS];

/** The command-line tool that does an MCP server's job, going by a word of the server's name. */
export function programLike(server: string): string | undefined {
  return server
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .map((word) => SAME_JOB.get(word))
    .find(Boolean);
}
