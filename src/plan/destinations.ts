import type { History } from '../evidence/history.ts';
import type { Item } from '../evidence/items.ts';
import type { Transcript } from '../evidence/transcript.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import { decidingFile } from '../setup/settings.ts';
import { maxBy } from '../support/collections.ts';

/** A settings file that a change can go to, and the conversations that it would have reached, oldest first. */
export interface Destination {
  file: string;
  /** Null for the user's own settings, which hold everywhere. */
  project: string | null;
  profile: Profile;
  transcripts: Transcript[];
  sessions: Transcript[];
}

/** The destinations of one config folder. */
export class Destinations {
  readonly everywhere: Destination;
  readonly projects: Destination[];

  constructor(
    history: History,
    private readonly installation: Installation,
  ) {
    const { configDir, everywhere } = installation;
    const reaching = (transcripts: Transcript[]) => ({
      transcripts,
      sessions: transcripts.filter(({ kind }) => kind === 'session'),
    });
    const own = history.transcripts.filter(({ configDirs }) => configDirs.includes(configDir));
    this.everywhere = { file: everywhere.file, project: null, profile: everywhere, ...reaching(own) };
    this.projects = [...Map.groupBy(own, (transcript) => this.fileOf(transcript))].flatMap(
      ([file, transcripts]): Destination[] => {
        const reached = reaching(transcripts);
        // A repository's subfolders share its file, and the outermost names it.
        const outermost = maxBy(reached.sessions, ({ project }) => -(project?.length ?? 0));
        const profile = outermost && this.profileOf(outermost);
        return file && profile ? [{ file, project: outermost.project, profile, ...reached }] : [];
      },
    );
  }

  profileOf({ project }: Transcript): Profile | undefined {
    return this.installation.projects.get(project ?? '');
  }

  /** Its project's own file. Null where that folder is gone. */
  fileOf(transcript: Transcript): string | null {
    return this.profileOf(transcript)?.file ?? null;
  }

  includes(destination: Destination, transcript: Transcript): boolean {
    return (
      transcript.configDirs.includes(this.installation.configDir) &&
      (destination === this.everywhere || this.fileOf(transcript) === destination.file)
    );
  }

  /** Where to switch off an item that nothing uses. One that only some projects define or enable is theirs. */
  homesOf({ kind, name, owner }: Item): Destination[] {
    const defines = ({ profile }: Destination): boolean => {
      if (kind === 'plugin') return decidingFile(profile.settings, 'enabledPlugins', name)?.level === 'project';
      const configured = { skill: profile.skills, agent: profile.agents, server: profile.servers, tool: [] }[kind];
      return configured.some((entry) => entry.name === name);
    };
    if (kind === 'plugin') return [this.everywhere, ...this.projects.filter(defines)];
    const isLocal = (owner === 'user' || owner === 'project') && !defines(this.everywhere);
    return isLocal ? this.projects.filter(defines) : [this.everywhere];
  }
}
