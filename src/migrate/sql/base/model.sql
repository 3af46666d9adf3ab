-- model.sql: the tables in which the other files meet.
--
-- Each column that holds a key has a "follower", which a trigger keeps in step with it.
-- Until the switch that is its "shadow", the muid column that will take its place.
-- While both keys are in use, the muids lead and the old column follows.

-- One row, which job.sql fills.
CREATE TEMP TABLE job (
    -- What the user has asked for.
    command text,
    named_tables regclass[],
    before_sql text,
    after_sql text,
    is_reversible boolean,
    is_rehearsal boolean,
    -- The keys' tables, for messages.
    name text,
    -- new, preparing, both keys, switched (only tasks remain) or done.
    stage text,
    -- The facts that earlier runs have stored for the whole job.
    state jsonb,
    -- The application has been given muids, so none of them may change.
    was_reversible boolean,
    -- The prefix of each key.  What belongs to no one key has that of the first.
    members text[],
    qualified_prefix text,
    muid_schema text,
    muid_type regtype,
    user_schemas name[],
    user_path text,
    -- A digest of what the table "trial_outcome" holds the results for.
    tried_digest text,
    -- The statements that draft.sql has made ahead of the lock, and what they are good for.
    drafted text[],
    drafted_for text);

-- The primary keys that change.  A key's table is its "root".
CREATE TEMP TABLE job_key (
    number int,
    root regclass,
    name name,
    -- The present names of the columns with the old keys and with the muids.
    old_column name,
    new_column name,
    -- The old key's type, as the conversions take it: bigint, text, uuid, bytea or numeric.
    family text,
    state jsonb,
    -- time, zone, fallback-time, from and epoch.
    options jsonb,
    -- What tells apart the ids of one instant, "key" or "counter"; see ids.sql.
    slot_source text,
    has_secret boolean,
    -- See pairs.sql.
    has_pairs boolean,
    -- Begins the names of our sequences, tables and functions for this key.
    prefix text,
    qualified_prefix text);

-- Each --link.  One that is not "given" to this command was stored by an earlier one.
CREATE TEMP TABLE declared_link (
    key_number int,
    number int,
    relation regclass,
    name name,
    condition text,
    nulls_orphans boolean,
    is_given boolean);

-- The keys, and each column that refers to one.  A parent has a lower number
-- than its children.  Partitions are not listed.
CREATE TEMP TABLE changed_column (
    column_number int,
    relation regclass,
    name name,
    attnum int,
    is_key boolean,
    -- No foreign key leads from it to the key.
    is_declared boolean,
    nulls_orphans boolean,
    -- id, array or text; see values.sql.
    form text,
    old_type regtype,
    -- The type as which we read an old value, or each of its elements.
    family text,
    new_type text,
    follower name,
    -- Null while there is no follower that can be kept.
    follower_attnum int,
    -- Whichever of "name" and "follower" has the old values, and the other.
    old_column name,
    new_column name);
CREATE INDEX ON changed_column (column_number);
CREATE INDEX ON changed_column (relation);
CREATE INDEX ON changed_column (name);

-- The key that each of those holds.  A text column can have several, in this order.
CREATE TEMP TABLE holding (column_number int, place bigint, key_number int, link_number int);
CREATE INDEX ON holding (column_number);

CREATE TEMP VIEW held_key AS
    SELECT h.column_number, h.place, k AS key, d AS link
    FROM holding AS h
    JOIN job_key AS k ON k.number = h.key_number
    LEFT JOIN declared_link AS d ON d.key_number = h.key_number AND d.number = h.link_number;

CREATE FUNCTION pg_temp.column_of(key job_key) RETURNS changed_column
STABLE LANGUAGE sql AS $$
    SELECT c FROM changed_column AS c WHERE c.is_key AND c.relation = key.root;
$$;

-- The same columns, in each table and in each of its partitions.
CREATE TEMP TABLE column_instance (
    column_number int,
    relation regclass,
    top_table regclass,
    partition_level int,
    is_leaf boolean,
    name name,
    attnum int,
    is_key boolean,
    follower name,
    -- The column is NOT NULL, or its domain takes no null.
    is_required boolean);
CREATE INDEX ON column_instance (column_number);

-- The views, materialized or not, that read a changed column.  An outer one has a greater depth.
CREATE TEMP TABLE dependent_view (relation regclass, depth int, is_materialized boolean);

-- Whatever depends on something that the switch replaces, as pg_depend names it.
CREATE TEMP TABLE dependent (catalog regclass, id oid, part int);

-- The dependents that --before drops; see user_sql.sql.  One with no id is not excused now.
CREATE TEMP TABLE excused (address jsonb, catalog regclass, id oid);

-- The indexes of outgoing columns that stay, by the names that their originals had; see spare_index.sql.
CREATE TEMP TABLE spare_index (schema_id oid, original name, name name);

-- The dependents that a file of objects/ sees to.  The others are refused.
CREATE TEMP TABLE claimed (catalog regclass, id oid);

-- Text that the switch will run again, and that may use the key.  "trial" is a
-- query with the same expressions in the same order; see trial.sql.
CREATE TEMP TABLE definition (
    catalog regclass,
    id oid,
    original text,
    trial text,
    -- Only a view has one.
    depth int,
    -- A partition has it from its parent, for which alone it is reported.
    is_inherited boolean DEFAULT false);

-- What a definition can do with a key that may change its meaning, the worst first; see uses.sql.
CREATE TYPE pg_temp.key_use AS ENUM ('text', 'document', 'unknown', 'order', 'text link', 'whole rows', 'two keys');

-- What became of each definition when it was tried with keys of another type.
CREATE TEMP TABLE trial_outcome (
    catalog regclass,
    id oid,
    original text,
    is_inherited boolean,
    rewritten text,
    rewritten_trial text,
    refusal text,
    -- What it does with keys, beside what is known to be safe.
    uses pg_temp.key_use[],
    -- The columns of a view that become muids.
    key_attnums int[]);

CREATE TEMP TABLE refusal (message text);

CREATE TYPE pg_temp.topic AS ENUM (
    'types', 'ids', 'defaults', 'links', 'nulls', 'functions', 'objects', 'availability', 'replication', 'old code');

-- What changes for the application, and does no harm that we know of.
CREATE TEMP TABLE note (topic pg_temp.topic, message text);

-- One row for each subject of a question and each line of evidence; see questions.sql.
CREATE TEMP TABLE question (
    topic pg_temp.topic,
    -- What --accept calls the whole question.
    name text,
    heading text,
    subject text,
    evidence text,
    answers text[],
    -- The key for which a --link would be.
    key_number int);

-- Each --accept of this command.
CREATE TEMP TABLE acceptance (name text);

-- The subjects that this command or an earlier one has an answer for.
CREATE TEMP TABLE answered (topic pg_temp.topic, subject text);

-- The parts of the transactions that run with the tables locked, in their order.
CREATE TYPE pg_temp.phase AS ENUM (
    -- A change-over first tells the subscribers; see signals.sql.
    'write_signals',
    -- All of them begin by removing what is ours and no longer needed.
    'drop_our_views', 'drop_our_triggers', 'drop_our_functions', 'drop_our_tables', 'drop_our_checks',
    'drop_our_indexes', 'drop_our_columns',
    -- prepare, and the second half of a revert or of a reversible switch
    'lift_domain_check',
    'add_followers', 'restore_domain_check', 'add_sequences', 'add_functions', 'add_triggers',
    'add_not_null_checks', 'add_our_views',
    -- switch and revert: let go of the outgoing columns
    'detach_objects',
    'drop_views', 'drop_foreign_keys', 'drop_constraints', 'drop_indexes',
    -- exchange the columns
    'retire_columns',
    'replace_columns', 'set_defaults', 'set_not_null', 'drop_not_null_checks',
    -- take hold of the incoming ones
    'place_indexes',
    'create_partitioned_indexes', 'attach_indexes', 'add_constraints', 'create_views', 'index_views',
    'restore_objects', 'restore_properties', 'save_state');

-- The statements of one such transaction.  An object's statements stay together.
CREATE TEMP TABLE step (phase pg_temp.phase, sort_key bigint, object text, statements text[]);

-- Null statements are left out, so that CASE can make one optional.
CREATE FUNCTION pg_temp.add_steps(phase pg_temp.phase, sort_key bigint, object text, statements text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO step VALUES (phase, sort_key, object, array_remove(statements, NULL));
END;
$$;

CREATE FUNCTION pg_temp.add_step(phase pg_temp.phase, sort_key bigint, object text, VARIADIC statements text[])
RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_steps(phase, sort_key, object, statements);
$$;

CREATE FUNCTION pg_temp.describe(catalog regclass, id oid, part int DEFAULT 0) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT regexp_replace(pg_describe_object(catalog, id, part), '^rule _RETURN on ', '');
$$;

-- The reason continues a sentence that begins with the object.  A null reason is no refusal.
CREATE FUNCTION pg_temp.refuse(catalog regclass, id oid, part int, reason text) RETURNS void
STRICT LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO refusal VALUES (pg_temp.describe(catalog, id, part) || ' ' || reason);
END;
$$;

CREATE FUNCTION pg_temp.need_ownership(catalog regclass, id oid, owner_id oid) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pg_has_role(owner_id, 'USAGE') THEN
        PERFORM pg_temp.refuse(catalog, id, 0,
            format('belongs to %s; run muid-migrate as a member of that role', owner_id::regrole));
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.note(topic pg_temp.topic, message text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO note VALUES (topic, message);
$$;

-- PostgreSQL's own objects have lower numbers.
CREATE FUNCTION pg_temp.first_user_oid() RETURNS oid
IMMUTABLE LANGUAGE sql AS $$
    SELECT 16384::oid;
$$;

-- Every name that we add to the database has this beginning, but those of the
-- triggers that must fire first and last, and what a reversible switch shows to the user.
CREATE FUNCTION pg_temp.is_ours(object_name name) RETURNS boolean
IMMUTABLE LANGUAGE sql AS $$
    SELECT starts_with(object_name, '_muid_') OR object_name IN ('!muid_migrate', '~muid_migrate');
$$;
