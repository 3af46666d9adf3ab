-- check.sql: notes how far the check of the links has come.  backfill.sql has its batches.
--
-- Our triggers keep right what is right, so a check holds until something gets past them.

-- This changes when one of our triggers has been disabled or replaced, and when a
-- table has been truncated or rewritten, which also moves its rows.
CREATE FUNCTION pg_temp.check_digest() RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.digest(concat(
        (SELECT string_agg(format('%s %s', t.oid, t.version), ' ' ORDER BY t.oid) FROM our_trigger AS t),
        (SELECT string_agg(format('%s %s', pg_relation_filenode(u.relation), u.attnum), ' ' ORDER BY u.unit_number)
         FROM backfill_unit AS u)));
$$;

CREATE FUNCTION pg_temp.can_resume_check() RETURNS boolean
LANGUAGE sql AS $$
    SELECT job.state #>> '{check,digest}' IS NOT DISTINCT FROM pg_temp.check_digest()
        AND pg_temp.pairs_agree_with_rows()
    FROM job;
$$;

CREATE FUNCTION pg_temp.is_checked() RETURNS boolean
LANGUAGE sql AS $$
    SELECT job.state #> '{check,is_complete}' IS NOT NULL AND pg_temp.can_resume_check() FROM job;
$$;

CREATE FUNCTION pg_temp.begin_check() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.delete_outdated_pairs();
    SELECT pg_temp.save_state(jsonb_build_object('check', jsonb_build_object('digest', pg_temp.check_digest())));
$$;

CREATE FUNCTION pg_temp.note_in_check(facts jsonb) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.save_state(jsonb_build_object('check', job.state -> 'check' || facts)) FROM job;
$$;

CREATE FUNCTION pg_temp.save_check(unit_number bigint, after_row tid) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note_in_check(jsonb_build_object('unit', unit_number, 'after_row', after_row));
$$;

CREATE FUNCTION pg_temp.end_check() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.note_in_check('{"is_complete": true}');
$$;
