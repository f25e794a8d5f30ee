import { describeFault, effectOf, type Fault } from '../setup/faults/fault.ts';
import { findFaults } from '../setup/faults/index.ts';
import { toolSearchIn } from '../setup/faults/variables.ts';
import { profileFor, readInstallation } from '../setup/inventory.ts';
import { sum } from '../support/collections.ts';
import { UserError } from '../support/errors.ts';
import { asText } from '../support/json.ts';
import { versionOf } from './client.ts';
import { partsOf, type RequestPart } from './request-parts.ts';
import { runTrial, type Site } from './trial.ts';

export interface Problem {
  /** Null for a variable that is set in the shell. */
  file: string | null;
  line: number | null;
  message: string;
}

interface Startup {
  /** Estimated from characters. Null where no client could be run, and `unmeasured` then says why. */
  startupTokens: number | null;
  startupChars: number | null;
  unmeasured: string | null;
  model: string | null;
  parts: RequestPart[];
}

export interface Check extends Startup {
  project: string;
  clientVersion: string | null;
  /** They were not started, so the figures leave them out. */
  unapprovedServers: string[];
  problems: Problem[];
  /** What may be deliberate, and so fails no build. */
  notes: Problem[];
}

function problemOf(fault: Fault): Problem {
  const subject = [fault.key, fault.name].filter(Boolean).join(' ');
  return { file: fault.file, line: fault.line, message: `${subject && `${subject}: `}${describeFault(fault)}` };
}

function notMeasured(unmeasured: string): Startup {
  return { startupTokens: null, startupChars: null, unmeasured, model: null, parts: [] };
}

async function measureStartup(site: Site): Promise<Startup> {
  try {
    const request = await runTrial(site, {});
    const parts = partsOf(request);
    return {
      startupTokens: sum(parts, ({ tokens }) => tokens),
      startupChars: sum(parts, ({ chars }) => chars),
      unmeasured: null,
      model: asText(request.model) || null,
      parts,
    };
  } catch (error) {
    if (error instanceof UserError) return notMeasured(error.message);
    throw error;
  }
}

/** What one project's configuration shows without any history. `program` is the client, if there is one. */
export async function check(configDir: string, project: string, program: string | undefined): Promise<Check> {
  const clientVersion = program === undefined ? null : versionOf(program);
  const installation = readInstallation(configDir, new Map([[project, clientVersion]]));
  const profile = profileFor(installation, project);
  const faults = findFaults(installation, [profile]);
  // A rule that saves little still forbids what it names.
  const isDeliberate = (fault: Fault): boolean => fault.intended || effectOf(fault) === 'saves-little';
  const startup =
    program === undefined
      ? notMeasured('There is no claude on your PATH. Name one with --claude.')
      : await measureStartup({ program, project, installation, profile, toolSearch: toolSearchIn(profile.settings) });
  return {
    project,
    clientVersion,
    ...startup,
    unapprovedServers: profile.unapprovedServers.filter((name) => !profile.serversOff.includes(name)),
    problems: faults.filter((fault) => !isDeliberate(fault)).map(problemOf),
    notes: faults.filter(isDeliberate).map(problemOf),
  };
}
