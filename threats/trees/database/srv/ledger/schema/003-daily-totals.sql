-- Cron refreshes this each night, for finance's reports.
CREATE MATERIALIZED VIEW daily_totals AS
    SELECT booked_at::date AS day, count(*) AS entries, sum(cents) AS cents FROM entries GROUP BY 1;
