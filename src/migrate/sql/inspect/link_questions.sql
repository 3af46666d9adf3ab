-- link_questions.sql: asks about the columns that link_samples.sql has evidence against, and
-- checks each --link against its rows.

CREATE FUNCTION pg_temp.ask_of_column(candidate link_candidate, finding text, evidence text[], answers text[])
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO question (topic, key_number, name, subject, heading, evidence, answers)
    SELECT 'links', k.number, asked.name, asked.name,
           format('%s has no foreign key, but may hold keys of %s: %s.', asked.name, k.root, finding), line.text,
           answers || pg_temp.answer('if it does not', '--not-link ' || asked.name)
    FROM job_key AS k
    CROSS JOIN LATERAL format('%s.%I', (candidate.unlinked).relation, (candidate.unlinked).name) AS asked (name)
    LEFT JOIN unnest(evidence) AS line (text) ON true
    WHERE k.number = (candidate.unlinked).key_number;
$$;

CREATE FUNCTION pg_temp.link_option(candidate link_candidate) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT format('--link %s.%I', (candidate.unlinked).relation, (candidate.unlinked).name);
$$;

-- The table that a type column refers to, if it is like Django's table of content types.
CREATE FUNCTION pg_temp.content_types_of(unlinked unlinked_column) RETURNS regclass
STABLE LANGUAGE sql AS $$
    SELECT f.confrelid
    FROM pg_attribute AS a
    JOIN pg_constraint AS f ON f.conrelid = a.attrelid AND f.contype = 'f' AND f.conkey = ARRAY[a.attnum]
    WHERE a.attrelid = unlinked.relation
      AND a.attname = unlinked.type_column
      AND has_table_privilege(f.confrelid, 'SELECT')
      AND 3 = (SELECT count(*) FROM pg_attribute AS p WHERE p.attrelid = f.confrelid
               AND p.attname IN ('id', 'app_label', 'model'));
$$;

-- What a type value says.  The numbers of content types differ between databases, but their names do not.
CREATE FUNCTION pg_temp.type_name(unlinked unlinked_column, type_value text) RETURNS text
LANGUAGE sql AS $$
    SELECT CASE
               WHEN types.relation IS NULL THEN type_value
               ELSE pg_temp.evaluate(format('SELECT app_label || ''_'' || model FROM %s WHERE id::text = %L',
                   types.relation, type_value))
           END
    FROM pg_temp.content_types_of(unlinked) AS types (relation);
$$;

CREATE FUNCTION pg_temp.condition_for(unlinked unlinked_column, type_names text[]) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN types.relation IS NULL THEN format('%I IN (%s)', unlinked.type_column, listed.names)
               ELSE format('%I IN (SELECT id FROM %s WHERE app_label || ''_'' || model IN (%s))',
                   unlinked.type_column, types.relation, listed.names)
           END
    FROM pg_temp.content_types_of(unlinked) AS types (relation)
    CROSS JOIN (SELECT string_agg(quote_literal(n.name), ', ' ORDER BY n.name) FROM unnest(type_names) AS n (name))
        AS listed (names);
$$;

-- A column with a type column.  A type counts if it is named after the key's table, or if its
-- values say so and it is not named after another.  Only in the second case do we guess.
CREATE FUNCTION pg_temp.ask_of_typed_column(candidate link_candidate, samples link_sample[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    most_types_shown CONSTANT int := 12;
    unlinked CONSTANT unlinked_column := candidate.unlinked;
    named text[];
    matching text[];
    evidence text[];
BEGIN
    WITH typed AS MATERIALIZED (
        SELECT s.*, type.name, pg_temp.ends_in_key(unlinked.key_number, type.name) AS names_key
        FROM unnest(samples) AS s
        CROSS JOIN LATERAL pg_temp.type_name(unlinked, s.type_value) AS type (name))
    SELECT array_agg(t.name) FILTER (WHERE t.names_key OR (candidate.has_long_keys AND t.matches > 0)),
           array_agg(t.name) FILTER (WHERE t.names_key IS NULL AND t.matches * 2 >= t.value_count),
           array_agg(format('%s: %s of %s', quote_nullable(t.name), t.matches, t.value_count)
                     ORDER BY t.names_key IS NOT true, t.matches DESC)
    INTO named, matching, evidence
    FROM typed AS t
    WHERE t.name IS NOT NULL;

    PERFORM pg_temp.ask_of_column(candidate,
        format('so many of its sampled values are keys, by %I', unlinked.type_column),
        evidence[:most_types_shown],
        ARRAY[pg_temp.answer('if these are the types of the key''s table', pg_temp.link_option(candidate),
            '--where ' || pg_temp.condition_for(unlinked, coalesce(named, matching)))])
    WHERE coalesce(named, matching) IS NOT NULL;
END;
$$;

-- A column that holds keys inside JSON, a path or longer text cannot be converted for the user.
CREATE FUNCTION pg_temp.answers_for_column(candidate link_candidate, sample link_sample) RETURNS text[]
STABLE LANGUAGE plpgsql AS $$
DECLARE
    unlinked CONSTANT unlinked_column := candidate.unlinked;
    link CONSTANT text := pg_temp.link_option(candidate);
BEGIN
    IF NOT candidate.is_linkable OR sample.whole_matches < sample.matches THEN
        RETURN ARRAY[pg_temp.answer('if it does, and you will rewrite it yourself or leave it',
            format('--accept %s.%I', unlinked.relation, unlinked.name))];
    END IF;
    IF sample.matches < sample.value_count AND candidate.has_long_keys AND NOT unlinked.is_array THEN
        RETURN ARRAY[pg_temp.answer('if it does; it becomes text, and its other values stay', link, '--where true',
            '--orphans null')];
    END IF;
    RETURN ARRAY[pg_temp.answer('if it does', link)];
END;
$$;

-- Small numbers are keys of any large table.  Those of a link also reach the table's higher keys.
CREATE FUNCTION pg_temp.is_convincing(key job_key, candidate link_candidate, sample link_sample) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    nearly_all CONSTANT numeric := 0.9;
    fewest_values CONSTANT int := 5;
BEGIN
    IF sample.matches = 0 OR candidate.has_long_keys OR candidate.suggestion = 'strongly' THEN
        RETURN sample.matches > 0;
    END IF;
    IF sample.matches < nearly_all * sample.items OR candidate.suggestion IS NULL OR NOT candidate.is_linkable THEN
        RETURN sample.matches >= nearly_all * sample.items;
    END IF;
    RETURN sample.matches >= fewest_values
        AND (key.family <> 'bigint'
             OR 2 * sample.highest_match
                 >= pg_temp.evaluate(format('SELECT max(%I) FROM %s', key.name, key.root))::numeric);
END;
$$;

-- A column without values has only its name, and the labels of its type column if that is an enum.
CREATE FUNCTION pg_temp.ask_of_empty_column(key job_key, candidate link_candidate) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    unlinked CONSTANT unlinked_column := candidate.unlinked;
    type_column_type CONSTANT regtype := (
        SELECT a.atttypid
        FROM pg_attribute AS a
        WHERE a.attrelid = unlinked.relation AND a.attname = unlinked.type_column);
    labels CONSTANT text[] := (
        SELECT array_agg(e.enumlabel)
        FROM pg_enum AS e
        WHERE e.enumtypid = type_column_type AND pg_temp.ends_in_key(key.number, e.enumlabel));
BEGIN
    IF candidate.is_linkable AND labels IS NOT NULL THEN
        PERFORM pg_temp.ask_of_column(candidate,
            format('it has no values, but %I can name that table', unlinked.type_column),
            NULL, ARRAY[pg_temp.answer('if it does', pg_temp.link_option(candidate),
                '--where ' || pg_temp.condition_for(unlinked, labels))]);
    ELSEIF candidate.is_linkable AND candidate.suggestion = 'strongly' AND unlinked.type_column IS NULL THEN
        PERFORM pg_temp.ask_of_column(candidate, 'we found no values in it, but its name says so', NULL,
            ARRAY[pg_temp.answer('if it does', pg_temp.link_option(candidate))]);
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.ask_of_candidate(key job_key, candidate link_candidate, samples link_sample[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    total link_sample;
BEGIN
    IF samples IS NULL THEN
        PERFORM pg_temp.ask_of_empty_column(key, candidate);
        RETURN;
    END IF;

    SELECT NULL, max(s.type_value), sum(s.value_count), sum(s.items), sum(s.matches), sum(s.whole_matches),
           max(s.highest_match)
    INTO total
    FROM unnest(samples) AS s;

    -- A user_type beside user_id says what kind of user it is.
    IF total.type_value IS NOT NULL AND candidate.is_linkable AND NOT (candidate.unlinked).is_array
        AND total.whole_matches = total.matches
        AND NOT (candidate.suggestion IS NOT DISTINCT FROM 'strongly' AND total.matches = total.value_count
                 AND (candidate.unlinked).words !~ '(^|_)(owner|author|actor|parent|recipient|sender)_id$')
    THEN
        PERFORM pg_temp.ask_of_typed_column(candidate, samples);
    ELSEIF pg_temp.is_convincing(key, candidate, total) THEN
        PERFORM pg_temp.ask_of_column(candidate,
            CASE
                WHEN total.whole_matches = total.matches
                    THEN format('%s of %s sampled values are', total.matches, total.value_count)
                ELSE format('%s keys are inside its %s sampled values', total.matches, total.value_count)
            END,
            NULL, pg_temp.answers_for_column(candidate, total));
    END IF;
END;
$$;

CREATE FUNCTION pg_temp.ask_of_links() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.sample_links();

    SELECT pg_temp.ask_of_candidate(k, c, sampled.samples)
    FROM link_candidate AS c
    JOIN job_key AS k ON k.number = (c.unlinked).key_number
    LEFT JOIN (SELECT s.candidate, array_agg(s) AS samples FROM link_sample AS s GROUP BY s.candidate) AS sampled
        ON sampled.candidate = c.number;
$$;
