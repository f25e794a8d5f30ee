import { COMPACTION, compactsAt, contextWindow } from '../catalog/compaction.ts';
import { type Model, parseModel } from '../catalog/models.ts';
import { asObject } from '../support/json.ts';
import type { Profile } from './inventory.ts';
import { decidingFile, isSwitchedOn, type Settings, setting, variable } from './settings.ts';
import { valueAt } from './settings-schema.ts';

const WINDOW_VARIABLE = 'CLAUDE_CODE_AUTO_COMPACT_WINDOW';
export const PERCENT_VARIABLE = 'CLAUDE_AUTOCOMPACT_PCT_OVERRIDE';

export interface WindowInForce {
  /** Null where the client's default holds. */
  window: number | null;
  /** The key that sets it. Its file is null for a variable of the shell. */
  setBy: { key: string[]; file: string | null } | null;
  /** The size of context at which the client compacts. Null where it is told never to. */
  compactsAt: number | null;
}

export function isValidWindow(value: unknown): value is number {
  return (
    Number.isInteger(value) && Number(value) >= COMPACTION.smallestWindow && Number(value) <= COMPACTION.largestWindow
  );
}

function configuredWindow(settings: Settings, model: Model): Omit<WindowInForce, 'compactsAt'> {
  const fromVariable = Number.parseInt(variable(settings, WINDOW_VARIABLE), 10);
  if (fromVariable > 0) {
    const key = ['env', WINDOW_VARIABLE];
    const file = decidingFile(settings, ...key)?.path ?? null;
    return { window: Math.max(fromVariable, COMPACTION.smallestWindow), setBy: { key, file } };
  }
  for (const { path: file, values } of settings) {
    const ids = Object.keys(asObject(values.modelSettings)).filter((id) => parseModel(id).label === model.label);
    for (const key of [...ids.map((id) => ['modelSettings', id, 'autoCompactWindow']), ['autoCompactWindow']]) {
      const window = valueAt(values, key);
      if (isValidWindow(window)) return { window, setBy: { key, file } };
    }
  }
  return { window: null, setBy: null };
}

/** When a model's conversations are compacted today. See `contextWindow` for `largestContext`. */
export function windowInForce(
  { settings, version }: Pick<Profile, 'settings' | 'version'>,
  model: Model,
  largestContext = 0,
): WindowInForce {
  const configured = configuredWindow(settings, model);
  const isOff =
    setting(settings, 'autoCompactEnabled') === false ||
    ['DISABLE_AUTO_COMPACT', 'DISABLE_COMPACT'].some((name) => isSwitchedOn(settings, name));
  if (isOff) return { ...configured, compactsAt: null };
  const percent = Number.parseFloat(variable(settings, PERCENT_VARIABLE));
  if (!(percent > 0 && percent <= 100))
    return { ...configured, compactsAt: compactsAt(model, version, configured.window, largestContext) };
  // A percentage cancels the default window.
  const window = Math.min(configured.window ?? Number.POSITIVE_INFINITY, contextWindow(model, largestContext));
  const share = Math.floor(((window - COMPACTION.replyReserve) * percent) / 100);
  return { ...configured, compactsAt: Math.min(share, window - COMPACTION.reserve) };
}

/** The same settings with a window in the user's own file. */
export function withWindow(settings: Settings, window: number): Settings {
  return settings.map((file) =>
    file.level === 'user' ? { ...file, values: { ...file.values, autoCompactWindow: window } } : file,
  );
}
