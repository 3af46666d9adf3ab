-- spare_index.sql: keeps the outgoing columns indexed, after a reversible switch or a revert.
--
-- An index that belongs to a constraint or to a partitioned index goes with that, so a
-- copy of it is built before the switch.  Any other is its own "spare", and is only renamed.
-- A revert does not wait for copies; nothing uses the muids then, so it builds them afterwards.

CREATE FUNCTION pg_temp.spare_name(source dependent_index) RETURNS name
IMMUTABLE LANGUAGE sql AS $$
    SELECT (source.follower || '_spare')::name;
$$;

CREATE FUNCTION pg_temp.needs_spare(source dependent_index) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT source.relkind = 'i' AND (source.contype IS NOT NULL OR source.relispartition OR source.indisreplident);
$$;

CREATE FUNCTION pg_temp.is_own_spare(source dependent_index) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT source.relkind = 'i' AND NOT pg_temp.needs_spare(source) AND pg_temp.keeps_outgoing_columns();
$$;

CREATE FUNCTION pg_temp.spare_definition(source dependent_index) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT concat(format('USING %I ', (SELECT a.amname FROM pg_am AS a WHERE a.oid = source.relam)),
                  p.column_list, ' TABLESPACE ' || quote_ident(source.spcname), p.predicate)
    FROM pg_temp.index_parts(source) AS p;
$$;

CREATE FUNCTION pg_temp.keep_spare_indexes() RETURNS void
LANGUAGE sql AS $$
    DELETE FROM spare_index;
    INSERT INTO spare_index
    SELECT i.relnamespace, i.relname, pg_temp.spare_name(i)
    FROM dependent_index AS i
    WHERE i.relkind = 'i' AND pg_temp.keeps_outgoing_columns();

    SELECT pg_temp.add_step('drop_indexes', 0, i.relname,
        format('ALTER INDEX %s RENAME TO %I', i.indexrelid::regclass, pg_temp.spare_name(i)))
    FROM dependent_index AS i
    WHERE pg_temp.is_own_spare(i);
$$;

-- After the exchange, each spare becomes the follower of the index that has taken its original's name.
CREATE FUNCTION pg_temp.adopt_spare_indexes() RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT format('ALTER INDEX %s RENAME TO %I', pg_temp.qualified(s.schema_id, s.name), i.follower)
                 FROM spare_index AS s
                 JOIN dependent_index AS i ON i.relnamespace = s.schema_id AND i.relname = s.original
                 WHERE to_regclass(pg_temp.qualified(s.schema_id, s.name)) IS NOT NULL);
$$;
