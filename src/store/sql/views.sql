-- Transcripts, told apart into sessions, subagent runs and the rest: helpers, bare copies and those with no reply.
create view conversations as
with judged as not materialized (
  select *,
    exists (select 1 from requests where transcriptId = t.id and not copied)
      or exists (select 1 from calls where transcriptId = t.id and not copied) as ownsFacts
  from transcripts t
)
select t.id, coalesce(lead.session, t.session) as session, coalesce(t.agentId, t.teammate) as agentId,
  coalesce(lead.project, main.project, t.project) as project, t.ownsFacts,
  case
    when t.helper or t.lastRequest is null then 'other'
    when t.ownsFacts then iif(t.agentId is null and t.teammate is null, 'session', 'run')
    when t.agentId is not null
      then iif(exists (select 1 from judged o where o.agentId = t.agentId and o.ownsFacts), 'other', 'run')
    -- One that owns nothing is a copy, unless a fork has taken its facts and gone on.
    when t.secondHand or exists (
      select 1 from requests q join judged o on o.id = q.transcriptId
      where q.id = t.lastRequest and o.lastRequest = t.lastRequest and o.ownsFacts) then 'other'
    else iif(t.teammate is null, 'session', 'run')
  end as kind,
  -- A fork's first request is its origin's, and no second sample.
  iif(exists (select 1 from requests where id = t.firstRequest and transcriptId = t.id and copied), null, t.startupTokens)
    as startupTokens,
  coalesce(
    (select id from spawns where id = t.spawnId),
    (select s.id from spawns s join transcripts p on p.id = s.transcriptId where s.agentId = t.agentId
     and p.session = t.session order by s.at, s.id limit 1),
    (select id from spawns where agentId = t.agentId order by at, id limit 1),
    (select id from spawns where teammate = t.teammate and coalesce(team, t.team) = t.team and at <= t.startedAt
     order by at desc limit 1)
  ) as spawnId,
  t.version, t.entrypoint, t.model, coalesce(t.startedAt, 0) as startedAt, coalesce(t.endedAt, t.startedAt, 0) as endedAt,
  t.startupId, coalesce(t.promptChars, 0) as promptChars, t.agentType, t.namedModel, t.spawnDepth, t.reportedUsd,
  coalesce(main.roams, t.roams) as roams
from judged t
left join transcripts main on main.key = t.session
-- A teammate in a pane of its own belongs to the session of its lead.
left join transcripts lead on lead.id = iif(main.teammate is null, null, coalesce(
  (select transcriptId from spawns
   where teammate = main.teammate and coalesce(team, main.team) = main.team and at <= main.startedAt and not copied
   order by at desc limit 1),
  (select id from transcripts where team = main.team and teammate is null and agentId is null order by key limit 1)));

-- Every way in which something gets used. A use of a part is also one of its server and its plugin.
-- A `command` is a skill or an MCP prompt if there is one of that name, and otherwise built in, as /clear is.
create view uses as
select transcriptId, at, copied, 'tool' as kind, tool as name, 'called' as how from calls
union all
select transcriptId, at, copied, iif(tool like '%McpResource%', 'server', 'skill'), target, 'called' from calls
where target is not null and (tool in ('Skill', 'SlashCommand') or tool like '%McpResource%')
union all
select transcriptId, at, copied, 'agent', coalesce(agentType, 'general-purpose'), 'called' from spawns
union all
-- Workflows, teams and forking skills start agents with no call.
select id, startedAt, 0, 'agent', agentType, 'called' from conversations
where agentType is not null and spawnId is null and kind = 'run'
union all
select e.transcriptId, e.at, e.copied, meaning.column2, e.name, meaning.column3 from events e
join (values
  ('command-typed', 'command', 'typed'),
  ('skill-typed', 'skill', 'typed'),
  ('skill-forked', 'skill', 'typed'),
  ('skill-preloaded', 'skill', 'preloaded'),
  ('main-agent', 'agent', 'main-thread'),
  ('agent-mentioned', 'agent', 'mentioned'),
  ('server-reached', 'server', 'mentioned')
) meaning on meaning.column1 = e.kind
where e.name is not null;

-- The rest are documented for users, and keep their columns.

create view v_calls as
select c.id, strftime('%Y-%m-%dT%H:%M:%fZ', c.at / 1000.0, 'unixepoch') as time, t.project, t.session,
  t.agentId as agent_id, c.tool, c.target, c.failure, c.resultChars as result_chars, f.path as file, c.line
from calls c join conversations t on t.id = c.transcriptId left join files f on f.id = c.fileId
where not c.copied;

create view v_requests as
select r.id, strftime('%Y-%m-%dT%H:%M:%fZ', r.at / 1000.0, 'unixepoch') as time, t.project, t.session,
  t.agentId as agent_id, r.model, r.input, r.output, r.cacheRead as cache_read, r.cacheWrite as cache_write
from requests r join conversations t on t.id = r.transcriptId
where not r.copied and not r.side;

create view v_hook_runs as
select strftime('%Y-%m-%dT%H:%M:%fZ', h.at / 1000.0, 'unixepoch') as time, t.project, t.session, t.agentId as agent_id,
  h.event, h.subject, h.program, h.durationMs as duration_ms,
  json_array('ok', 'blocked', 'cancelled', 'failed', 'timeout') ->> h.outcome as outcome
from hookRuns h join conversations t on t.id = h.transcriptId
where not h.copied;

create view v_startup_parts as
select strftime('%Y-%m-%dT%H:%M:%fZ', nullif(t.startedAt, 0) / 1000.0, 'unixepoch') as time, t.project, t.session,
  t.agentId as agent_id, p.kind, p.name, p.chars, p.late
from conversations t join startupParts p on p.startupId = t.startupId;
