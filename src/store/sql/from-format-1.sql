-- Copies a database of format 1, whose tables are set aside as old_*, into today's. What it never recorded stays null.
-- Its files are read again, since their readerVersion is older, and that corrects the facts whose lines still exist.

insert into files select id, path, configDir, stamp, readerVersion, unfinishedBytes, offset, line, fingerprint from old_files;
insert into damage select fileId, line, kind from old_damage;
insert into transcriptFiles select transcriptId, fileId from old_transcriptFiles;
insert into applies select id, appliedAt, actions, files from old_applies;
insert into kept select kind, target, file, id from old_kept;
insert into forgotten select mark, at from old_forgotten;
replace into properties select name, value from old_properties;

insert into startups select id, digest from old_startups;
insert into startupParts
select s.id, part.key, part.value ->> 0, part.value ->> 1, part.value ->> 2, part.value ->> 3
from old_startups s, json_each(s.parts) part;

insert into transcripts (id, key, session, agentId, project, cwd, version, entrypoint, model, helper, secondHand,
  openedAt, startedAt, endedAt, firstRequest, firstRequestAt, lastRequest, startupId, startupTokens, promptChars,
  agentType, spawnId, namedModel, readerVersion)
select id, key, session, agentId, project, cwd, version, entrypoint, model, helper, secondHand,
  openedAt, startedAt, endedAt, firstRequest, firstRequestAt, lastRequest, startupId, startupTokens, promptChars,
  agentType, spawnId, namedModel, 1
from old_transcripts;

-- Format 1 held a copied fact once, and listed the transcripts that had it as sightings. Each now gets its own row.

insert into requests (id, transcriptId, copied, position, at, model, input, output, cacheRead, cacheWrite, cacheWrite1h,
  finished, fast, usOnly, side, modelMs, readerVersion)
select id, coalesce(s.transcriptId, f.transcriptId), coalesce(s.transcriptId <> f.transcriptId, 0),
  at, at, model, input, output, cacheRead, cacheWrite, cacheWrite1h, finished, fast, usOnly, advisor, modelMs, 1
from old_requests f left join old_sightings s on s.factId = f.id;

insert into calls (id, transcriptId, copied, at, tool, target, resultChars, failure, streak, waitMs, fileId, line,
  readerVersion)
select id, coalesce(s.transcriptId, f.transcriptId), coalesce(s.transcriptId <> f.transcriptId, 0),
  at, tool, target, resultChars, failure, streak, waitMs, fileId, line, 1
from old_calls f left join old_sightings s on s.factId = f.id;

insert into spawns (id, transcriptId, copied, at, agentType, requestedModel, parentModel, resolvedModel, agentId,
  completedAt, readerVersion)
select id, coalesce(s.transcriptId, f.transcriptId), coalesce(s.transcriptId <> f.transcriptId, 0),
  at, agentType, requestedModel, parentModel, resolvedModel, agentId, completedAt, 1
from old_spawns f left join old_sightings s on s.factId = f.id;

insert into hookRuns (id, transcriptId, copied, at, batch, event, subject, commandDigest, program, outcome, durationMs,
  waitMs, injectedChars, readerVersion)
select id, coalesce(s.transcriptId, f.transcriptId), coalesce(s.transcriptId <> f.transcriptId, 0),
  at, batch, event, subject, commandDigest, program, outcome, durationMs, waitMs, injectedChars, 1
from old_hookRuns f left join old_sightings s on s.factId = f.id;

insert into events (id, transcriptId, copied, at, kind, name, durationMs, fileId, line, readerVersion)
select id, coalesce(s.transcriptId, f.transcriptId), coalesce(s.transcriptId <> f.transcriptId, 0),
  at, kind, name, durationMs, fileId, line, 1
from old_events f left join old_sightings s on s.factId = f.id;

-- Its compactions were events alone. Each marks the first request after it.
update requests set compacted = 1 where rowid in (
  select (select r.rowid from requests r where r.transcriptId = e.transcriptId and r.position >= e.at and not r.side
          order by r.position limit 1)
  from events e where e.kind = 'compaction');

drop table old_files;
drop table old_damage;
drop table old_startups;
drop table old_transcripts;
drop table old_transcriptFiles;
drop table old_requests;
drop table old_calls;
drop table old_spawns;
drop table old_hookRuns;
drop table old_events;
drop table old_sightings;
drop table old_applies;
drop table old_kept;
drop table old_forgotten;
drop table old_properties;
