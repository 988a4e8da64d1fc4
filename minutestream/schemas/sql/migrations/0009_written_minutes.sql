-- No table changes. From here on the log may hold drafts and overviews, which an earlier release could not read,
-- and this entry makes it refuse the store with a clear message.
SELECT 1;
