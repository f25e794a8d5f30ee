import type { History } from '../history/history.ts';
import type { Item, Use } from '../history/items.ts';
import type { Transcript } from '../history/transcript.ts';
import type { Installation, Profile } from '../setup/inventory.ts';
import { decidingFile } from '../setup/settings.ts';
import { groupBy, maxBy } from '../support/collections.ts';

/** Where a change can be written, and the sessions that it would have reached. */
export interface Place {
  file: string;
  /** Null for the user's own settings, which hold everywhere. */
  project: string | null;
  profile: Profile;
  sessions: Transcript[];
}

/** The places of one config folder. */
export class Places {
  readonly everywhere: Place;
  private readonly projects: Place[];

  constructor(
    history: History,
    private readonly installation: Installation,
  ) {
    const { configDir, everywhere } = installation;
    const sessions = history.sessions.filter(({ configDirs }) => configDirs.includes(configDir));
    this.everywhere = { file: everywhere.file, project: null, profile: everywhere, sessions };
    this.projects = [...groupBy(sessions, (session) => this.fileOf(session))].flatMap(([file, own]): Place[] => {
      // A repository's subfolders share its file, and the outermost names it.
      const outermost = maxBy(own, ({ project }) => -(project?.length ?? 0));
      const profile = outermost && this.profileOf(outermost);
      return file && profile ? [{ file, project: outermost.project, profile, sessions: own }] : [];
    });
  }

  profileOf({ project }: Transcript): Profile | undefined {
    return this.installation.projects.get(project ?? '');
  }

  includes(place: Place, transcript: Transcript): boolean {
    return place === this.everywhere || this.fileOf(transcript) === place.file;
  }

  /** Where to switch off an item that nothing uses. One that only some projects define or enable is theirs. */
  homesOf({ kind, name, owner }: Item): Place[] {
    const defines = ({ profile }: Place): boolean => {
      if (kind === 'plugin') return decidingFile(profile.settings, 'enabledPlugins', name)?.level === 'project';
      const configured = { skill: profile.skills, agent: profile.agents, server: profile.servers, tool: [] }[kind];
      return configured.some((entry) => entry.name === name);
    };
    if (kind === 'plugin') return [this.everywhere, ...this.projects.filter(defines)];
    const isLocal = (owner === 'user' || owner === 'project') && !defines(this.everywhere);
    return isLocal ? this.projects.filter(defines) : [this.everywhere];
  }

  /** The projects that can do without an item which others use. */
  notUsing({ kind }: Item, uses: readonly Use[]): Place[] {
    // A skill that is typed or preloaded is asked for by name, wherever its user or its agent happens to be.
    if (kind === 'tool' || kind === 'agent' || (kind === 'skill' && uses.some(({ how }) => how !== 'called')))
      return [];
    const usedIn = new Set(uses.map(({ transcript }) => this.fileOf(transcript)));
    // A folder that is gone may have been a worktree or a subfolder of any project.
    return usedIn.has(null) ? [] : this.projects.filter(({ file }) => !usedIn.has(file));
  }

  private fileOf(transcript: Transcript): string | null {
    return this.profileOf(transcript)?.file ?? null;
  }
}
