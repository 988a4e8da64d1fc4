-- A run's steps are found by its id, without reading the rest of its meeting.
ALTER TABLE commits ADD COLUMN IF NOT EXISTS run String AFTER meetings;

ALTER TABLE commits ADD INDEX IF NOT EXISTS by_run run TYPE bloom_filter(0.001) GRANULARITY 1;
