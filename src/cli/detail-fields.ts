const ACTION =
  'decision configDir isFrontmatter project loses basis savedChars savedShare savedUsdWithHaiku savedUsdByUpdate bySwitch tools mend windows';
const FOLLOW_UP =
  'decision kind target project harm samples sessionsSince predictedShare usdPerRequestBefore usdPerRequestAfter usdPerRequestPredicted';
const APPLIED = `${FOLLOW_UP} ids files standing verdict`;
const STARTUP =
  'isMeasured measuredAt schemas parts listingBudget savedChars unseenTokens unseenDecisions waitingTokens heldTokens deferrableTokens';
const PART = 'plugin removedBy trimmedBy nameChars fullChars priority';
const EXTENSION = 'plugin mainCalls subagentCalls typed preloaded';
const HOOK = 'matcher plugin blocked isConditional failing alwaysFails lastRun projects gone';
const HEAVY = 'tool line gone remedy';

const DETAILS: Record<string, string> = {
  findings: 'evidence advice command fault locations basis anchor savedUsd',
  actions: `${ACTION} evidence edit settings`,
  decisions:
    'kind target isStartup projects isUsedElsewhere loses savedChars savedUsdWithHaiku savedUsdByUpdate tools windows',
  waiting: `${ACTION} kind target file isStartup lacks`,
  held: 'owner plugin reason',
  followUp: `${FOLLOW_UP} predictedTokens`,
  appliedChanges: `${APPLIED} usdBefore usdAfter usdPredicted`,
  appliedSpend: `${APPLIED} appliedAt result attempts beforeTokens afterTokens predictedTokens`,
  tools: 'owner plugin source loadedSessions evidence',
  unusedTools: 'plugin state calls mainCalls subagentCalls transcripts loadedSessions lastUsed trend',
  skills: EXTENSION,
  agents: EXTENSION,
  servers: EXTENSION,
  plugins: EXTENSION,
  serverCosts: 'owner plugin callsPerSession isIdleConnector isOff isOn',
  startup: STARTUP,
  startupParts: PART,
  startupGrowth: 'project',
  repeatedText: 'isWhole',
  subagentStartup: `${STARTUP} version`,
  subagentStartupParts: PART,
  subagentFamilies: 'judging',
  subagentTypes: 'mechanical delegating judging workUnknown unjudged',
  leaks: 'session agentId',
  modelNotes: 'reason savedUsd',
  ignoredSettings: 'decisions',
  weakSettings: 'line reason detail intended decision savedTokens',
  hooks: `${HOOK} project settingsFile exitCode file line`,
  hookExamples: `${HOOK} owner state runs failures timeouts p50Ms p95Ms blockingMs injectedChars`,
  sessions: 'version startupTokens tokens tools tree file gone',
  sessionClasses: 'session',
  habits: 'habit often ask gone',
  failures: 'longestStreak gone',
  streaks: 'gone',
  heavyResults: HEAVY,
  heavyPrograms: HEAVY,
  heavyServers: HEAVY,
  dearestResults: 'gone',
  models: 'input',
  periods: 'usdPerRequest',
  dearSessions: 'share gone',
  limitHits: 'requests unpricedRequests sessions models bySource otherProjectsUsd',
  losses: 'kind gone',
};

/** The fields that a table's rows can have beyond its columns. Its rows cannot tell: there may be none, or none with some field. */
export function detailFieldsOf(table: string): string[] {
  return DETAILS[table]?.split(' ') ?? [];
}
