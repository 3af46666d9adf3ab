-- pairs.sql: a table that remembers which old key goes with which id, when no row says so.
--
-- A link without a foreign key outlives its parent.  If a row with that key comes
-- back, it must get its former id.  While both keys are in use, a child can also
-- come before its parent: it then reserves a pair, which the parent takes.
--
-- The table has no unique index, so that no writer ever waits for another here; see
-- agreement.sql.  A pair can therefore disagree with a parent's row.  The row is then the
-- truth, and the links must be checked again.  A change to an old key also calls for
-- a new check, and records that by inserting a row of nulls.

CREATE FUNCTION pg_temp.pair_table(key job_key) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT key.qualified_prefix || '_pairs';
$$;

-- It stays behind if its key's table moves to another schema.
CREATE TEMP VIEW our_pair_table AS
    SELECT t.oid::regclass AS relation
    FROM job
    CROSS JOIN unnest(job.members) AS member (prefix)
    JOIN pg_class AS t ON t.relname = (member.prefix || '_pairs')::name
    WHERE t.relkind = 'r';

-- The pairs are of no use if the key's follower is to be made anew.
CREATE TEMP VIEW kept_pair_table AS
    SELECT p.relation, k.number, k AS key
    FROM job_key AS k
    JOIN changed_column AS c ON c.is_key AND c.relation = k.root
    JOIN our_pair_table AS p ON p.relation = to_regclass(pg_temp.pair_table(k))
    WHERE (k.state -> 'has_pairs')::boolean AND c.follower_attnum IS NOT NULL;

-- A foreign key sees to its own links.
CREATE TEMP VIEW linked_pair_table AS
    SELECT kept.* FROM kept_pair_table AS kept WHERE kept.number IN (SELECT d.key_number FROM declared_link AS d);

CREATE FUNCTION pg_temp.drop_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_tables', 0, p.relation::text, format('DROP TABLE %s', p.relation))
    FROM our_pair_table AS p;
$$;

-- "is_reserved" marks an id that was made up for an old key of old code's.
CREATE FUNCTION pg_temp.create_pair_table(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('CREATE TABLE %s (old_key %s, id %s, is_reserved boolean)',
        pg_temp.pair_table(key), pg_temp.comparable_type(key), job.muid_type)
    FROM job;
$$;

-- A publication of all tables would refuse its deletions if it had no replica identity.
CREATE FUNCTION pg_temp.complete_pair_table(key job_key) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY[
        format('CREATE INDEX ON %s (old_key)', pg_temp.pair_table(key)),
        format('CREATE INDEX ON %s (id)', pg_temp.pair_table(key)),
        format('ALTER TABLE %s REPLICA IDENTITY FULL', pg_temp.pair_table(key))];
$$;

CREATE FUNCTION pg_temp.add_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_tables', 0, p.relation::text, format('DROP TABLE %s', p.relation))
    FROM our_pair_table AS p
    WHERE p.relation NOT IN (SELECT kept.relation FROM kept_pair_table AS kept);

    SELECT pg_temp.add_steps('add_sequences', 1, pg_temp.pair_table(k),
        pg_temp.create_pair_table(k)
            || pg_temp.complete_pair_table(k)
            || pg_temp.revoke_default_privileges('TABLE ' || pg_temp.pair_table(k), 'r')
            || format('ALTER TABLE %s OWNER TO %s', pg_temp.pair_table(k), t.relowner::regrole))
    FROM job_key AS k
    JOIN pg_class AS t ON t.oid = k.root
    WHERE k.has_pairs AND k.number NOT IN (SELECT kept.number FROM kept_pair_table AS kept);
$$;

CREATE FUNCTION pg_temp.add_pair_functions(key job_key) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    names CONSTANT text[] := ARRAY[
        ARRAY['prefix', key.qualified_prefix],
        ARRAY['pairs', pg_temp.pair_table(key)],
        ARRAY['root', key.root::text],
        ARRAY['name', quote_ident(key.name)],
        ARRAY['family', key.family],
        ARRAY['muid', (SELECT job.muid_type::text FROM job)],
        ARRAY['given_key', format('$1::%s', pg_temp.comparable_type(key))],
        ARRAY['read', pg_temp.function_for('read', pg_temp.column_of(key))],
        ARRAY['id', quote_ident(key.new_column)],
        ARRAY['had_placeholder', pg_temp.is_placeholder(format('OLD.%I', key.new_column))]];

    -- These are volatile, so that each sees what has been committed since its caller began.
    functions CONSTANT text[] := ARRAY[
        $template$CREATE FUNCTION {prefix}_recall({family}) RETURNS {muid}
BEGIN ATOMIC SELECT id FROM {pairs} WHERE old_key = {given_key}; END$template$,
        $template$CREATE FUNCTION {prefix}_recall_key({muid}) RETURNS {family}
BEGIN ATOMIC SELECT old_key FROM {pairs} WHERE id = $1; END$template$,
        $template$CREATE FUNCTION {prefix}_forget({family}, {muid}) RETURNS void
BEGIN ATOMIC DELETE FROM {pairs} WHERE old_key = {given_key}; DELETE FROM {pairs} WHERE id = $2; END$template$,
        $template$CREATE FUNCTION {prefix}_pair({family}, {muid}, is_reserved boolean) RETURNS void
BEGIN ATOMIC INSERT INTO {pairs} VALUES ($1, $2, $3); END$template$];

    -- A deletion stores its pair, and a change to the old key forgets it.
    -- Remembering a true pair does no harm, so it matters little that the DELETE may yet be cancelled.
    remember CONSTANT text := $template$BEGIN
    IF {prefix}_may_look() AND NOT {had_placeholder} THEN
        PERFORM {prefix}_forget({read}(OLD), OLD.{id});
        IF TG_OP = 'DELETE' THEN
            PERFORM {prefix}_pair({read}(OLD), OLD.{id}, false);
        ELSE
            PERFORM {prefix}_pair(NULL, NULL, false);
        END IF;
    END IF;
    RETURN OLD;
END$template$;
    triggers CONSTANT text[] := ARRAY[
        'CREATE TRIGGER _muid_remember BEFORE DELETE ON {root} FOR EACH ROW EXECUTE FUNCTION {prefix}_remember()',
        $template$CREATE TRIGGER _muid_forget AFTER UPDATE ON {root} FOR EACH ROW
WHEN (OLD.{name}::text <> NEW.{name}::text) EXECUTE FUNCTION {prefix}_remember()$template$,
        'ALTER TABLE {root} ENABLE ALWAYS TRIGGER _muid_remember, ENABLE ALWAYS TRIGGER _muid_forget'];
BEGIN
    PERFORM pg_temp.add_steps('add_functions', 2, key.prefix,
        ARRAY(SELECT pg_temp.render(unnest(functions), names)));
    PERFORM pg_temp.add_steps('add_triggers', 3, key.prefix,
        pg_temp.trigger_function(key.qualified_prefix || '_remember', pg_temp.render(remember, names))
            || ARRAY(SELECT pg_temp.render(unnest(triggers), names)));
END;
$$;

-- Whether a row called "pair" is a row of nulls, or has a value that a parent has too.
CREATE FUNCTION pg_temp.is_outdated_pair(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format(concat('(pair.id IS NULL OR EXISTS (SELECT FROM %s AS parent WHERE %s) ',
                         'OR EXISTS (SELECT FROM %1$s AS parent WHERE parent.%3$I = pair.id))'),
        key.root, pg_temp.is_parent_of(key, 'pair.old_key'), key.new_column);
$$;

-- Whether it only repeats a parent's row.
CREATE FUNCTION pg_temp.is_idle_pair(key job_key) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('EXISTS (SELECT FROM %s AS parent WHERE %s AND parent.%I = pair.id)',
        key.root, pg_temp.is_parent_of(key, 'pair.old_key'), key.new_column);
$$;

-- A pair that a writer has locked is left, so that we cannot deadlock with it.
CREATE FUNCTION pg_temp.delete_pairs(key job_key, condition text) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.run(format(
        'DELETE FROM %s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %1$s AS pair WHERE %s FOR UPDATE SKIP LOCKED))',
        pg_temp.pair_table(key), condition));
$$;

-- A check begins with this.  It then puts right each link that had one of these pairs.
CREATE FUNCTION pg_temp.delete_outdated_pairs() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.delete_pairs(t.key, pg_temp.is_outdated_pair(t.key)) FROM linked_pair_table AS t;
$$;

-- This leaves little for pairs_agree_with_rows() to read while the tables are locked.
CREATE FUNCTION pg_temp.delete_idle_pairs() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.delete_pairs(t.key, pg_temp.is_idle_pair(t.key)) FROM linked_pair_table AS t;
$$;

CREATE FUNCTION pg_temp.has_pair(key job_key, condition text) RETURNS boolean
LANGUAGE sql AS $$
    SELECT pg_temp.any_row(format('%s AS pair', pg_temp.pair_table(key)), condition);
$$;

CREATE FUNCTION pg_temp.pairs_agree_with_rows() RETURNS boolean
LANGUAGE sql AS $$
    SELECT NOT EXISTS (
        SELECT
        FROM linked_pair_table AS t
        WHERE pg_temp.has_pair(t.key,
            format('NOT %s AND %s', pg_temp.is_idle_pair(t.key), pg_temp.is_outdated_pair(t.key))));
$$;
