import { currentClientHas, firstVersionWith, SUBAGENT_MODEL_VARIABLE } from '../../catalog/client.ts';
import { compactsAt } from '../../catalog/compaction.ts';
import { parseModel } from '../../catalog/models.ts';
import { PERCENT_VARIABLE, windowInForce } from '../compaction.ts';
import type { Profile } from '../inventory.ts';
import { decidingFile, forcesSubagentModel, isSwitchedOn, type Settings, variable } from '../settings.ts';
import { type Fault, fault, type Reason } from './fault.ts';
import { faultAt } from './in-file.ts';

const SEARCH = 'ENABLE_TOOL_SEARCH';
const BETAS_OFF = 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS';
const BASE_URL = 'ANTHROPIC_BASE_URL';
const SHORT_PROMPT = 'CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT';
const CLOUDS = ['BEDROCK', 'VERTEX', 'FOUNDRY'].map((cloud) => `CLAUDE_CODE_USE_${cloud}`);
const INTENDED = { intended: true };

function faultOf(settings: Settings, name: string, reason: Reason, more?: Partial<Fault>): Fault {
  const file = decidingFile(settings, 'env', name);
  return file
    ? faultAt(file, ['env', name], reason, more)
    : fault({ file: null, key: `env.${name}`, reason, ...more, mend: null });
}

function isSetToFalse(settings: Settings, name: string): boolean {
  return /^(?:0|false|no|off)$/i.test(variable(settings, name));
}

function hasGateway(settings: Settings): boolean {
  return !/^(?:https:\/\/api\.anthropic\.com(?:\/.*)?)?$/.test(variable(settings, BASE_URL));
}

/** The value of the variable that gives the same tool search at any base URL. */
export function toolSearchIn(settings: Settings, isOnByDefault = !hasGateway(settings)): string {
  return variable(settings, SEARCH) || String(isOnByDefault);
}

const hasOtherProvider = (settings: Settings): boolean =>
  hasGateway(settings) || CLOUDS.some((name) => isSwitchedOn(settings, name));

/** Whether tool search may be off on purpose, or beyond the provider. */
export function mayDoWithoutToolSearch(settings: Settings): boolean {
  return hasOtherProvider(settings) || isSwitchedOn(settings, BETAS_OFF) || isSetToFalse(settings, SEARCH);
}

/** Only the first cause is given: mending a later one would change nothing. */
function whySchemasLoad(settings: Settings): Fault | false {
  if (isSwitchedOn(settings, BETAS_OFF)) return faultOf(settings, BETAS_OFF, 'betas-off', INTENDED);
  if (isSetToFalse(settings, SEARCH)) return faultOf(settings, SEARCH, 'tool-search-off', INTENDED);
  const search = variable(settings, SEARCH);
  if (search === '') return hasGateway(settings) && faultOf(settings, BASE_URL, 'gateway-without-search', INTENDED);
  // `auto:0` always defers.
  if (!/^auto(?::0*[1-9]\d*)?$/.test(search)) return false;
  const intended = hasOtherProvider(settings);
  const detail = intended ? 'Change it only if your provider passes tool references on.' : null;
  // Without the key, a weaker file or the shell would decide.
  return faultOf(settings, SEARCH, 'tool-search-auto', {
    intended,
    detail,
    mend: { path: ['env', SEARCH], value: 'true', append: false },
  });
}

function compactsLater({ settings, version }: Profile): boolean {
  if (variable(settings, PERCENT_VARIABLE) === '') return false;
  const [model, client] = [parseModel(null), version ?? firstVersionWith('defaultCompactWindow')];
  const inForce = windowInForce({ settings, version: client }, model);
  return (inForce.compactsAt ?? 0) > compactsAt(model, client, inForce.window);
}

function overridesPins({ settings, version }: Profile): boolean {
  const isForced = forcesSubagentModel({ settings }, version ?? firstVersionWith('subagentModelForce'));
  return (
    variable(settings, SUBAGENT_MODEL_VARIABLE) !== '' &&
    (isForced || !currentClientHas(version, 'subagentModelIsDefault'))
  );
}

/** Variables that backfire in this place, whether settings or the shell set them. */
export function weakVariables(profile: Profile): Fault[] {
  const { settings } = profile;
  return [
    whySchemasLoad(settings),
    isSetToFalse(settings, SHORT_PROMPT) && faultOf(settings, SHORT_PROMPT, 'long-prompt', INTENDED),
    compactsLater(profile) && faultOf(settings, PERCENT_VARIABLE, 'compacts-later'),
    overridesPins(profile) && faultOf(settings, SUBAGENT_MODEL_VARIABLE, 'overrides-pins', INTENDED),
  ].filter((found) => found !== false);
}
