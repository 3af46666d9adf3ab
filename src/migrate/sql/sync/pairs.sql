-- pairs.sql: a table that remembers which old key goes with which id, when no row says so.
--
-- A link without a foreign key outlives its parent.  If a row with that key comes
-- back, it must get its former id.  While both keys are in use, a child can also
-- come before its parent: it then reserves a pair, which the parent takes.
--
-- The table is unlogged, which keeps it out of publications.  A crash empties it, so
-- "check" leaves a row of nulls there, and counts as done only while that row lasts.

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
    WHERE t.relkind = 'r' AND t.relpersistence = 'u';

-- The pairs are of no use if the key's follower is to be made anew.
CREATE TEMP VIEW kept_pair_table AS
    SELECT p.relation, k.number
    FROM job_key AS k
    JOIN changed_column AS c ON c.is_key AND c.relation = k.root
    JOIN our_pair_table AS p ON p.relation = to_regclass(pg_temp.pair_table(k))
    WHERE (k.state -> 'has_pairs')::boolean AND c.follower_attnum IS NOT NULL;

CREATE FUNCTION pg_temp.drop_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_tables', 0, p.relation::text, format('DROP TABLE %s', p.relation))
    FROM our_pair_table AS p;
$$;

CREATE FUNCTION pg_temp.add_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('drop_our_tables', 0, p.relation::text, format('DROP TABLE %s', p.relation))
    FROM our_pair_table AS p
    WHERE p.relation NOT IN (SELECT kept.relation FROM kept_pair_table AS kept);

    SELECT pg_temp.add_step('add_sequences', 1, pg_temp.pair_table(k),
        format('CREATE UNLOGGED TABLE %s (old_key %s UNIQUE, id %s UNIQUE)',
            pg_temp.pair_table(k), pg_temp.comparable_type(k), job.muid_type),
        pg_temp.revoke_default_privileges('TABLE ' || pg_temp.pair_table(k), 'r'),
        format('ALTER TABLE %s OWNER TO %s', pg_temp.pair_table(k), t.relowner::regrole))
    FROM job
    CROSS JOIN job_key AS k
    JOIN pg_class AS t ON t.oid = k.root
    WHERE k.has_pairs AND k.number NOT IN (SELECT kept.number FROM kept_pair_table AS kept);
$$;

-- These are volatile, so that each sees the pair of a transaction for which "offer" has waited.
CREATE FUNCTION pg_temp.add_pair_functions(key job_key) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.add_step('add_functions', 2, key.prefix,
        pg_temp.render(template.text, ARRAY[
            ARRAY['prefix', key.qualified_prefix],
            ARRAY['pairs', pg_temp.pair_table(key)],
            ARRAY['family', key.family],
            ARRAY['muid', job.muid_type::text],
            ARRAY['given_key', format('$1::%s', pg_temp.comparable_type(key))]]))
    FROM job
    CROSS JOIN unnest(ARRAY[
                          $template$CREATE FUNCTION {prefix}_recall({family}) RETURNS {muid}
BEGIN ATOMIC SELECT id FROM {pairs} WHERE old_key = {given_key}; END$template$,
                          $template$CREATE FUNCTION {prefix}_recall_key({muid}) RETURNS {family}
BEGIN ATOMIC SELECT old_key FROM {pairs} WHERE id = $1; END$template$,
                          $template$CREATE FUNCTION {prefix}_forget({family}, {muid}) RETURNS void
BEGIN ATOMIC DELETE FROM {pairs} WHERE old_key = {given_key}; DELETE FROM {pairs} WHERE id = $2; END$template$,
                          $template$CREATE FUNCTION {prefix}_offer({family}, {muid}) RETURNS {muid} STRICT
BEGIN ATOMIC INSERT INTO {pairs} VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id; END$template$])
        AS template (text);

    -- Remembering a true pair does no harm, so it matters little that the DELETE may yet be cancelled.
    SELECT pg_temp.add_steps('add_triggers', 3, key.prefix,
        pg_temp.trigger_function(key.qualified_prefix || '_remember',
            pg_temp.render($template$BEGIN
    IF {prefix}_may_look() AND NOT {had_stand_in} THEN
        PERFORM {prefix}_forget({read}(OLD), OLD.{id});
        IF TG_OP = 'DELETE' THEN
            PERFORM {prefix}_offer({read}(OLD), OLD.{id});
        END IF;
    END IF;
    RETURN OLD;
END$template$, ARRAY[
                ARRAY['prefix', key.qualified_prefix],
                ARRAY['read', pg_temp.function_for('read', pg_temp.column_of(key))],
                ARRAY['id', quote_ident(key.new_column)],
                ARRAY['had_stand_in', pg_temp.is_stand_in(format('OLD.%I', key.new_column))]])) || ARRAY[
            format('CREATE TRIGGER _muid_remember BEFORE DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s_remember()',
                   key.root, key.qualified_prefix),
            format(concat(E'CREATE TRIGGER _muid_forget AFTER UPDATE ON %s FOR EACH ROW\n',
                       'WHEN (OLD.%2$I::text <> NEW.%2$I::text) EXECUTE FUNCTION %3$s_remember()'),
                   key.root, key.name, key.qualified_prefix),
            format('ALTER TABLE %s ENABLE ALWAYS TRIGGER _muid_remember, ENABLE ALWAYS TRIGGER _muid_forget',
                   key.root)]);
$$;

CREATE FUNCTION pg_temp.mark_pair_tables() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.run(format('INSERT INTO %s DEFAULT VALUES', kept.relation)) FROM kept_pair_table AS kept;
$$;

CREATE FUNCTION pg_temp.pair_tables_are_marked() RETURNS boolean
LANGUAGE sql AS $$
    SELECT coalesce(
        bool_and(
            pg_temp.evaluate(format('SELECT EXISTS (SELECT FROM %s WHERE id IS NULL)', kept.relation))::boolean),
        true)
    FROM kept_pair_table AS kept;
$$;
