-- Today's format. Times are epoch milliseconds, and flags are 0 or 1. The columns of facts are explained in
-- src/transcript/facts.ts. In every table of facts:
--   id             is the same in each copy of the fact
--   copied         marks the row of a fork whose origin holds the same fact: it is context, and counts nowhere
--   fileId, line   say where it was read
--   readerVersion  says by what, so that a better reader can correct it

create table files (
  id integer primary key,
  path text not null unique,
  configDir text not null,
  stamp text, -- size, time and meta file when it was last read to its end
  readerVersion integer not null,
  unfinishedBytes integer not null, -- a last line that the client had not finished
  offset integer not null,
  line integer not null,
  fingerprint text not null
);

create table readerStates (
  fileId integer primary key,
  state text not null -- the reader's own notes for going on; nothing else reads them
);

create table damage (
  fileId integer not null,
  line integer not null,
  kind text not null,
  primary key (fileId, line)
) without rowid;

-- Identical startups are stored once.
create table startups (
  id integer primary key,
  digest text not null unique
);

create table startupParts (
  startupId integer not null,
  place integer not null,
  kind text not null,
  name text not null,
  chars integer not null,
  late integer not null,
  primary key (startupId, place)
) without rowid;

create table transcripts (
  id integer primary key,
  key text not null unique,
  session text not null,
  agentId text,
  project text,
  cwd text,
  version text,
  entrypoint text,
  model text,
  helper integer not null,
  secondHand integer not null,
  roams integer not null default 0,
  openedAt integer,
  startedAt integer,
  endedAt integer,
  firstRequest text,
  firstRequestAt integer,
  lastRequest text,
  startupId integer,
  startupTokens integer,
  promptChars integer,
  agentType text,
  spawnId text,
  spawnDepth integer,
  namedModel text,
  team text,
  teammate text,
  reportedUsd real,
  readerVersion integer not null
);
create index transcriptsOfAgent on transcripts (agentId) where agentId is not null;

create table transcriptFiles (
  transcriptId integer not null,
  fileId integer not null,
  primary key (transcriptId, fileId)
) without rowid;
create index transcriptsOfFile on transcriptFiles (fileId);

create table requests (
  id text not null,
  transcriptId integer not null,
  position integer not null,
  at integer not null,
  uuid text,
  model text,
  input integer not null,
  output integer not null,
  cacheRead integer not null,
  cacheWrite integer not null,
  cacheWrite1h integer not null,
  finished integer not null,
  fast integer not null,
  usOnly integer not null,
  side integer not null,
  modelMs integer not null,
  compacted integer,
  missReason text,
  textChars integer,
  thinkingChars integer,
  copied integer not null,
  fileId integer,
  line integer,
  readerVersion integer not null,
  unique (id, transcriptId)
);
create index requestsInOrder on requests (transcriptId, position);

create table calls (
  id text not null,
  transcriptId integer not null,
  position integer, -- of the request that made it
  at integer not null,
  tool text not null,
  target text,
  inputChars integer,
  resultChars integer,
  pictures integer,
  searches integer,
  failure text,
  streak integer,
  waitMs integer not null,
  copied integer not null,
  fileId integer,
  line integer,
  readerVersion integer not null,
  unique (id, transcriptId)
);
create index callsInOrder on calls (transcriptId, position);
create index failedCalls on calls (transcriptId) where failure is not null;
create index searchCalls on calls (transcriptId) where searches > 0;

-- What entered the context before a request, besides the reply and the results of the one before.
create table additions (
  transcriptId integer not null,
  position integer not null,
  source text not null,
  name text not null,
  chars integer not null,
  primary key (transcriptId, position, source, name)
) without rowid;

create table spawns (
  id text not null, -- that of its call
  transcriptId integer not null,
  at integer not null,
  agentType text,
  requestedModel text,
  parentModel text,
  resolvedModel text,
  agentId text,
  team text,
  teammate text,
  completedAt integer,
  copied integer not null,
  fileId integer,
  line integer,
  readerVersion integer not null,
  unique (id, transcriptId)
);
create index spawnsOfTranscript on spawns (transcriptId);
create index spawnsOfAgent on spawns (agentId) where agentId is not null;
create index spawnsOfTeammate on spawns (teammate) where teammate is not null;

create table hookRuns (
  id text not null,
  transcriptId integer not null,
  at integer not null,
  batch text not null,
  event text not null,
  subject text,
  commandDigest text,
  program text,
  outcome integer not null,
  exitCode integer,
  durationMs integer,
  waitMs integer not null,
  injectedChars integer not null,
  copied integer not null,
  fileId integer,
  line integer,
  readerVersion integer not null,
  unique (id, transcriptId)
);
create index hookRunsOfTranscript on hookRuns (transcriptId);

create table events (
  id text not null,
  transcriptId integer not null,
  at integer not null,
  kind text not null,
  name text,
  durationMs integer,
  copied integer not null,
  fileId integer,
  line integer,
  readerVersion integer not null,
  unique (id, transcriptId)
);
create index eventsOfTranscript on events (transcriptId);

-- Stretches of more than a day with no ingest, in which the client may have deleted transcripts unread.
create table ingestGaps (
  startedAt integer primary key,
  endedAt integer not null
);

create table applies (
  id integer primary key,
  appliedAt integer not null,
  actions text not null, -- JSON: what was applied
  files text not null -- JSON: how to take it back; the values that were replaced, never a copy of a file
);

create table kept (
  kind text not null,
  target text not null,
  file text not null,
  id text not null,
  primary key (kind, target, file)
) without rowid;

-- Digests of what `forget` deleted, so that it is not stored again.
create table forgotten (
  mark text primary key,
  at integer not null
) without rowid;

create table properties (
  name text primary key,
  value text not null
) without rowid;
insert into properties values ('aliasSalt', hex(randomblob(16)));
