import { advice } from './advice.ts';
import { coverage } from './coverage.ts';
import { dearSessions } from './dear-sessions.ts';
import { extensions } from './extensions.ts';
import { failures } from './failures.ts';
import { followUp } from './follow-up.ts';
import { habits } from './habits.ts';
import { heavyResults } from './heavy-results.ts';
import { hooks } from './hooks.ts';
import { periods } from './periods.ts';
import { profiles } from './profiles.ts';
import { rebuilds } from './rebuilds.ts';
import { repeatedText } from './repeated-text.ts';
import { serverCosts } from './server-costs.ts';
import { sessions } from './sessions.ts';
import { settings } from './settings.ts';
import { spend } from './spend.ts';
import { startup } from './startup.ts';
import { startupGrowth } from './startup-growth.ts';
import { subagentStartup } from './subagent-startup.ts';
import { subagents } from './subagents.ts';
import { time } from './time.ts';
import { tools } from './tools.ts';
import { unusedTools } from './unused-tools.ts';
import { waiting } from './waiting.ts';
import { windows } from './windows.ts';

/** In the order of the report. */
export const AUDITS = [
  followUp,
  advice,
  waiting,
  profiles,
  startup,
  startupGrowth,
  repeatedText,
  unusedTools,
  subagents,
  subagentStartup,
  tools,
  extensions,
  serverCosts,
  settings,
  time,
  hooks,
  spend,
  dearSessions,
  rebuilds,
  periods,
  sessions,
  failures,
  heavyResults,
  habits,
  windows,
  coverage,
] as const;
