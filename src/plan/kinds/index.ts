import type { Edit } from '../../setup/edit.ts';
import { type Change, DEFAULT_MODEL } from '../action.ts';
import type { ActionKind } from '../action-kind.ts';
import { compactWindow } from './compact-window.ts';
import { defaultModel } from './default-model.ts';
import { denyAgent } from './deny-agent.ts';
import { denyTool } from './deny-tool.ts';
import { disablePlugin } from './disable-plugin.ts';
import { disableServer } from './disable-server.ts';
import { fixSetting } from './fix-setting.ts';
import { limitDepth } from './limit-depth.ts';
import { limitTools } from './limit-tools.ts';
import { pinModel } from './pin-model.ts';
import { trimSkill } from './trim-skill.ts';

/**
 * Of two actions on one key the earlier stands, so what the user meant to write comes first. Wholes come before their
 * parts, which need no action once the whole has one.
 */
export const ACTION_KINDS: readonly ActionKind[] = [
  fixSetting,
  disablePlugin,
  disableServer,
  denyTool,
  trimSkill,
  denyAgent,
  pinModel,
  defaultModel,
  limitTools,
  limitDepth,
  compactWindow,
];

const BY_NAME = new Map(ACTION_KINDS.map((kind) => [kind.name, kind]));

export const kindOf = ({ kind }: Pick<Change, 'kind'>): ActionKind => BY_NAME.get(kind) as ActionKind;
export const isStartupAction = (change: Pick<Change, 'kind'>): boolean => kindOf(change).isStartup;
export const editOf = (change: Change, model: string = DEFAULT_MODEL): Edit => kindOf(change).edit(change, model);
