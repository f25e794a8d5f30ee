import programs from '../../data/programs.json';

const SAME_JOB: ReadonlyMap<string, string> = new Map(Object.entries(programs.sameJobAsServer));

/** Programs whose names tell nothing about their user. */
export const COMMON_PROGRAMS: readonly string[] = [...programs.common, ...SAME_JOB.values()];

/** The command-line tool that does an MCP server's job, going by a word of the server's name. */
export function programLike(server: string): string | undefined {
  return server
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .map((word) => SAME_JOB.get(word))
    .find(Boolean);
}
