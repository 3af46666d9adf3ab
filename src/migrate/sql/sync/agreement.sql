-- agreement.sql: lets open transactions agree on a value's partner, without waiting.
--
-- While both keys are in use, one connection may insert a parent, and a second a link to it
-- before the first has committed.  Neither sees the other's row, yet both must choose the same
-- partner, and to wait would stop an application that uses both from one thread.
--
-- What one transaction can see of another is its locks.  So each spells out its proposal in shared
-- advisory locks, four bytes to a lock, and then tries for an exclusive lock on the subject.  Who
-- fails to get that reads the holder's proposal from pg_locks, and takes it.
--
-- Locks are few, so a transaction does this for its first rows only.  Two that have not agreed
-- leave a pair that contradicts the parent.  The link's own value is safe in its row, and its next
-- update or the next check gives it the right partner.

CREATE FUNCTION pg_temp.agreement_body(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT pg_temp.render($template$DECLARE
    most_locks CONSTANT int := 32;
    most_pieces CONSTANT int := 16;
    claim CONSTANT bigint := hashtextextended(subject COLLATE "C", {seed});
    -- The first number of the locks that hold the proposal's pieces.  It leaves room for all of them.
    tag_bits CONSTANT int := 27;
    first_tag CONSTANT int := (claim >> (64 - tag_bits)) * most_pieces;
    bytes CONSTANT bytea := convert_to(proposal, 'UTF8');
    pieces CONSTANT int := (length(bytes) + 3) / 4;
    locks CONSTANT int := coalesce(nullif(current_setting('muid_migrate.locks', true), '')::int, 0) + pieces + 1;
BEGIN
    IF locks > most_locks OR pieces > most_pieces THEN
        RETURN proposal;
    END IF;
    PERFORM set_config('muid_migrate.locks', locks::text, true);
    FOR piece IN 0..pieces - 1 LOOP
        PERFORM pg_try_advisory_xact_lock_shared(first_tag + piece,
            ('x' || encode(substr(bytes, piece * 4 + 1, 4), 'hex'))::bit(32)::int);
    END LOOP;
    IF pg_try_advisory_xact_lock(claim) THEN
        RETURN proposal;
    END IF;

    -- Find who holds the claim, and join that one's pieces.  If it has just ended, there are none.
    RETURN (
        WITH held AS MATERIALIZED (
            SELECT virtualtransaction AS holder, objsubid = 1 AS is_one_number, classid::int AS high, objid::int AS low
            FROM pg_locks
            WHERE locktype = 'advisory'
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
        SELECT coalesce(convert_from(rtrim(string_agg(int4send(piece.low), '' ORDER BY piece.high), '\x00'), 'UTF8'),
                        proposal)
        FROM held AS winner
        JOIN held AS piece ON piece.holder = winner.holder AND NOT piece.is_one_number
        WHERE winner.is_one_number
          AND int4send(winner.high) || int4send(winner.low) = int8send(claim)
          AND piece.high BETWEEN first_tag AND first_tag + most_pieces - 1);
END$template$, ARRAY[ARRAY['seed', key.root::oid::text]]);
$$;

-- The function gives the proposal that has won.  If all links have foreign keys that are checked at once,
-- none can name an uncommitted parent, so there is nothing to agree on.
CREATE FUNCTION pg_temp.add_agreement_function(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_functions', 3, key.prefix,
        format('CREATE FUNCTION %s_agree(subject text, proposal text) RETURNS text ', key.qualified_prefix)
            || CASE
                   WHEN pg_temp.has_deferrable_link() OR key.number IN (SELECT d.key_number FROM declared_link AS d)
                       THEN 'LANGUAGE plpgsql AS ' || pg_temp.dollar_quoted(pg_temp.agreement_body(key))
                   ELSE 'RETURN proposal'
               END);
$$;
