-- Restrictions and tombstones are found without reading the log.
ALTER TABLE commits ADD INDEX IF NOT EXISTS by_type type TYPE set(0) GRANULARITY 1;

-- Erasure waits for replaced parts to leave the disk. They need not linger, because their successors are synced.
ALTER TABLE commits MODIFY SETTING
    old_parts_lifetime = 0,
    cleanup_delay_period = 1,
    max_cleanup_delay_period = 1,
    cleanup_delay_period_random_add = 0;
