-- Makes room for today's tables. Views that a user has added go on naming ours by their usual names.
pragma legacy_alter_table = on;

drop view if exists v_calls;
drop view if exists v_requests;
drop view if exists v_hook_runs;
drop view if exists v_startup_parts;
drop index failedCalls;
drop index transcriptsOfFile;
drop table readerStates;

alter table files rename to old_files;
alter table damage rename to old_damage;
alter table startups rename to old_startups;
alter table transcripts rename to old_transcripts;
alter table transcriptFiles rename to old_transcriptFiles;
alter table requests rename to old_requests;
alter table calls rename to old_calls;
alter table spawns rename to old_spawns;
alter table hookRuns rename to old_hookRuns;
alter table events rename to old_events;
alter table sightings rename to old_sightings;
alter table applies rename to old_applies;
alter table kept rename to old_kept;
alter table forgotten rename to old_forgotten;
alter table properties rename to old_properties;
