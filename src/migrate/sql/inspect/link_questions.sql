-- link_questions.sql: asks about the columns that link_samples.sql has evidence against.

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

-- A generic link of numbers may have no row of the key's table today, but could not take one after the switch.
CREATE FUNCTION pg_temp.ask_of_unused_generic_link(candidate link_candidate, types text[]) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO question (topic, key_number, name, subject, heading, answers)
    SELECT 'links', k.number, 'generic-links', format('%s for later rows', asked.name),
           format('These columns can refer to any table. None refers to %s yet, and their type cannot hold a muid.',
               k.root),
           ARRAY[pg_temp.answer('if it may come to', pg_temp.link_option(candidate),
                     '--where ' || pg_temp.condition_for(u.relation, u.type_column, types), '--accept ' || asked.name),
                 pg_temp.answer('if the rest never will', '--accept generic-links')]
    FROM unnest(ARRAY[candidate.unlinked]) AS u
    JOIN job_key AS k ON k.number = u.key_number
    CROSS JOIN LATERAL format('%s.%I', u.relation, u.name) AS asked (name)
    WHERE types IS NOT NULL AND candidate.is_linkable AND u.family <> 'text';
$$;

-- A column with a type column.  We offer a condition only for types that are sure to be the key's table.
CREATE FUNCTION pg_temp.ask_of_typed_column(candidate link_candidate, samples link_sample[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    most_types_shown CONSTANT int := 12;
    unlinked CONSTANT unlinked_column := candidate.unlinked;
    -- Those that an enum or the content types have for the key's table, whether or not any row does.
    listed_types CONSTANT text[] :=
        pg_temp.possible_types(unlinked.key_number, unlinked.relation, unlinked.type_column);
    -- Those in the sample that are named after it, or have keys that cannot match by chance.
    sure_types text[];
    has_other_matches boolean;
    evidence text[];
    answer text;
BEGIN
    WITH typed AS MATERIALIZED (
        SELECT s.*, type.name, pg_temp.meaning_of(unlinked.key_number, type.name) AS meaning
        FROM unnest(samples) AS s
        CROSS JOIN LATERAL pg_temp.type_name(unlinked.relation, unlinked.type_column, s.type_value) AS type (name))
    SELECT array_agg(t.name) FILTER (WHERE t.meaning = 'ours' OR (candidate.has_long_keys AND t.matches > 0)),
           bool_or(t.meaning IS DISTINCT FROM 'theirs' AND t.matches * 2 >= t.value_count),
           array_agg(format('%s: %s of %s', quote_nullable(t.name), t.matches, t.value_count)
                     ORDER BY t.meaning NULLS LAST, t.matches DESC)
    INTO sure_types, has_other_matches, evidence
    FROM typed AS t
    WHERE t.name IS NOT NULL;
    IF sure_types IS NULL AND pg_temp.index_has_types(unlinked.relation, unlinked.type_column, listed_types) THEN
        sure_types := listed_types;
        evidence := ARRAY[format('none, but the table has rows of %s', array_to_string(listed_types, ' or '))];
    END IF;

    IF sure_types IS NOT NULL THEN
        answer := pg_temp.answer(
            concat('if these are the types of the key''s table',
                CASE WHEN unlinked.family <> 'text' THEN '; all its readers must then take it as text' END),
            pg_temp.link_option(candidate),
            '--where ' || pg_temp.condition_for(unlinked.relation, unlinked.type_column, listed_types || sure_types));
    ELSEIF listed_types IS NULL AND has_other_matches THEN
        answer := pg_temp.answer('if some of these types are the key''s table by another name; put those in',
            pg_temp.link_option(candidate), format('--where %I IN (...)', unlinked.type_column));
    ELSE
        PERFORM pg_temp.ask_of_unused_generic_link(candidate, listed_types);
        RETURN;
    END IF;
    PERFORM pg_temp.ask_of_column(candidate,
        format('here is how many of its sampled values are keys, by %I', unlinked.type_column),
        evidence[:most_types_shown], ARRAY[answer]);
END;
$$;

-- A column that holds keys inside JSON, a path or longer text cannot be converted for the user.
CREATE FUNCTION pg_temp.answers_for_document(candidate link_candidate) RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY[pg_temp.answer('if it does, and you will rewrite it yourself or leave it',
        format('--accept %s.%I', (candidate.unlinked).relation, (candidate.unlinked).name))];
$$;

CREATE FUNCTION pg_temp.answers_for_column(candidate link_candidate, sample link_sample) RETURNS text[]
STABLE LANGUAGE plpgsql AS $$
DECLARE
    unlinked CONSTANT unlinked_column := candidate.unlinked;
    link CONSTANT text := pg_temp.link_option(candidate);
BEGIN
    IF NOT candidate.is_linkable THEN
        RETURN pg_temp.answers_for_document(candidate);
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
    IF sample.matches = 0 THEN
        RETURN false;
    END IF;
    IF candidate.has_long_keys OR candidate.suggestion = 'strongly' THEN
        RETURN true;
    END IF;
    IF sample.matches < nearly_all * sample.items THEN
        RETURN false;
    END IF;

    -- The pattern of a document or a path is evidence of its own.
    IF candidate.suggestion IS NULL OR NOT candidate.is_linkable THEN
        RETURN true;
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
    labels CONSTANT text[] := pg_temp.possible_types(key.number, unlinked.relation, unlinked.type_column);
BEGIN
    -- Every table has a content type, so that ours has one says little.
    IF pg_temp.content_types_of(unlinked.relation, unlinked.type_column) IS NOT NULL THEN
        PERFORM pg_temp.ask_of_unused_generic_link(candidate, labels);
    ELSEIF candidate.is_linkable AND labels IS NOT NULL THEN
        PERFORM pg_temp.ask_of_column(candidate,
            format('it has no values, but %I can name that table', unlinked.type_column),
            NULL, ARRAY[pg_temp.answer('if it does', pg_temp.link_option(candidate),
                '--where ' || pg_temp.condition_for(unlinked.relation, unlinked.type_column, labels))]);
    ELSEIF candidate.is_linkable AND candidate.suggestion = 'strongly' AND unlinked.type_column IS NULL THEN
        PERFORM pg_temp.ask_of_column(candidate, 'we found no values in it, but its name says so', NULL,
            ARRAY[pg_temp.answer('if it does', pg_temp.link_option(candidate))]);
    END IF;
END;
$$;

-- A user_type beside user_id says what kind of user it is, where an owner_type says what kind of thing.
CREATE FUNCTION pg_temp.types_name_tables(candidate link_candidate, total link_sample) RETURNS boolean
STABLE LANGUAGE sql AS $$
    -- The column is not named after the key's table,
    SELECT candidate.suggestion IS DISTINCT FROM 'strongly'
        -- or has other values too,
        OR total.matches < total.value_count
        -- or is named after a part that rows of many tables can play, or has content types.
        OR (candidate.unlinked).words ~ format('(^|_)(parent|%s)_id$', pg_temp.role_words())
        OR pg_temp.content_types_of((candidate.unlinked).relation, (candidate.unlinked).type_column) IS NOT NULL;
$$;

-- A stored copy of a row, such as a revision, has that row's key in it.  Its type column says of which table.
CREATE FUNCTION pg_temp.ask_of_copies(copies link_candidate) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_of_column(copies, 'they are inside its values',
        ARRAY[format('%s copies of rows have one', sum(s.matches))], pg_temp.answers_for_document(copies))
    FROM link_sample AS s
    WHERE s.candidate = copies.number
      AND s.matches > 0
      AND 'ours' = pg_temp.meaning_of((copies.unlinked).key_number,
          pg_temp.type_name((copies.unlinked).relation, (copies.unlinked).type_column, s.type_value))
    HAVING count(*) > 0;
$$;

CREATE FUNCTION pg_temp.ask_of_candidate(key job_key, candidate link_candidate, samples link_sample[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    has_types CONSTANT boolean := EXISTS (SELECT FROM unnest(samples) AS s WHERE s.type_value IS NOT NULL);
    total link_sample;
BEGIN
    IF samples IS NULL THEN
        PERFORM pg_temp.ask_of_empty_column(key, candidate);
        RETURN;
    END IF;

    SELECT candidate.number, NULL AS type_value, sum(s.value_count), sum(s.items), sum(s.matches),
           sum(s.whole_matches), max(s.highest_match)
    INTO total
    FROM unnest(samples) AS s;

    IF has_types AND candidate.is_linkable AND NOT (candidate.unlinked).is_array
        AND total.whole_matches = total.matches AND pg_temp.types_name_tables(candidate, total)
    THEN
        PERFORM pg_temp.ask_of_typed_column(candidate, samples);
    ELSEIF NOT pg_temp.is_convincing(key, candidate, total) THEN
        RETURN;
    ELSEIF total.whole_matches = total.matches THEN
        PERFORM pg_temp.ask_of_column(candidate,
            format('%s of %s sampled values are', total.matches, total.value_count),
            NULL, pg_temp.answers_for_column(candidate, total));
    ELSE
        PERFORM pg_temp.ask_of_column(candidate, 'they are inside its values',
            ARRAY[format('%s keys are inside %s sampled values', total.matches, total.value_count)],
            pg_temp.answers_for_document(candidate));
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
        ON sampled.candidate = c.number
    WHERE NOT c.is_copy;

    SELECT pg_temp.ask_of_copies(c) FROM link_candidate AS c WHERE c.is_copy;

    SELECT pg_temp.ask_of_omitted_types(c, h.key)
    FROM changed_column AS c
    JOIN held_key AS h ON h.column_number = c.column_number
    WHERE c.form = 'text';
$$;
