import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The program that a path or a bare name stands for. Windows would look in the working directory first, where a project could have put one. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const places = path.basename(name) === name ? folders.map((folder) => path.join(folder, name)) : [path.resolve(name)];
  // npm also installs a shell script with no ending, which Windows cannot start.
  const endings = process.platform === 'win32' && !path.extname(name) ? ['.exe', '.cmd', '.bat'] : [''];
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isProgram);
}
