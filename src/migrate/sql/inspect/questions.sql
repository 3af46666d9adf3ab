-- questions.sql: what the command cannot decide, and the user's answers.
--
-- A question stops "plan", "prepare" and "switch" until an option answers it.  Users who
-- are asked too much accept anything, so each question needs evidence that it applies.
--
-- A question is about one or more "subjects".  The job remembers the subjects that have been
-- answered, so a later command asks only about new ones.

-- The possible answers are written as in a job file: one option to a line, after a comment.
CREATE FUNCTION pg_temp.answer(meaning text, VARIADIC options text[]) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT array_to_string(('# ' || meaning) || options, E'\n');
$$;

-- Adds a subject to the question of that name, with a line of evidence if there is any.
CREATE FUNCTION pg_temp.ask_together(topic pg_temp.topic, name text, heading text, subject text, evidence text)
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO question (topic, name, heading, subject, evidence, answers)
    VALUES (topic, name, heading, subject, evidence,
            ARRAY[pg_temp.answer('if you have looked at this', '--accept ' || name)]);
$$;

CREATE FUNCTION pg_temp.ask(topic pg_temp.topic, name text, heading text) RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.ask_together(topic, name, heading, name, NULL);
$$;

-- The name by which --accept knows an object.  What belongs to a table is named like its column.
CREATE FUNCTION pg_temp.name_of(catalog regclass, id oid) RETURNS text
STABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN catalog = 'pg_rewrite'::regclass THEN pg_temp.name_list(address.object_names[1:2], '.')
               ELSE pg_temp.name_list(address.object_names, '.')
           END
    FROM pg_identify_object_as_address(catalog, id, 0) AS address;
$$;

-- The user may leave out a function's arguments, and a schema that is in the search_path.
CREATE FUNCTION pg_temp.spellings(full_name text) RETURNS SETOF text
STABLE LANGUAGE sql AS $$
    SELECT substr(spelling.name, length(schema.prefix) + 1)
    FROM job
    CROSS JOIN LATERAL unnest(ARRAY[full_name, regexp_replace(full_name, '[(][^(]*[)]$', '')]) AS spelling (name)
    CROSS JOIN LATERAL (SELECT '' UNION ALL SELECT quote_ident(unnest(job.user_schemas)) || '.') AS schema (prefix)
    WHERE starts_with(spelling.name, schema.prefix);
$$;

CREATE FUNCTION pg_temp.accept(name text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO acceptance VALUES (name);
$$;

CREATE FUNCTION pg_temp.declare_not_link(given_name text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO answered
    SELECT 'links', format('%s.%I', a.attrelid::regclass, a.attname)
    FROM pg_temp.find_column('--not-link', given_name) AS a;
$$;

-- Keeps the answers that this command was given.
CREATE FUNCTION pg_temp.read_answers() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO answered
    SELECT stored.topic, stored.subject
    FROM job
    CROSS JOIN LATERAL jsonb_to_recordset(job.state -> 'answered') AS stored (topic pg_temp.topic, subject text)
    EXCEPT
    SELECT a.topic, a.subject FROM answered AS a;
$$;

CREATE FUNCTION pg_temp.answer_facts() RETURNS jsonb
STABLE LANGUAGE sql AS $$
    SELECT jsonb_agg(DISTINCT to_jsonb(a)) FROM answered AS a;
$$;

CREATE FUNCTION pg_temp.remember_answers() RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.save_state(jsonb_build_object('answered', pg_temp.answer_facts()))
    FROM job
    WHERE job.state -> 'answered' IS DISTINCT FROM pg_temp.answer_facts();
$$;

CREATE FUNCTION pg_temp.is_answered(wanted_topic pg_temp.topic, wanted_subject text) RETURNS boolean
STABLE LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM answered AS a WHERE a.topic = wanted_topic AND a.subject = wanted_subject);
$$;

-- Leaves only the open questions in the table.
CREATE FUNCTION pg_temp.apply_answers() RETURNS void
LANGUAGE sql AS $$
    INSERT INTO answered
    SELECT q.topic, q.subject
    FROM question AS q
    JOIN acceptance AS given
        ON given.name IN (SELECT pg_temp.spellings(q.name) UNION ALL SELECT pg_temp.spellings(q.subject));

    DELETE FROM question AS q USING answered AS a WHERE a.topic = q.topic AND a.subject = q.subject;
$$;

-- The answers for all subjects of one question: the first of each, then the second, and so on.
CREATE FUNCTION pg_temp.merged_answers(wanted_topic pg_temp.topic, wanted_name text, wanted_key int,
    wanted_heading text)
RETURNS text[]
STABLE LANGUAGE sql AS $$
    SELECT ARRAY(SELECT possible.answer
                 FROM question AS q
                 CROSS JOIN LATERAL unnest(q.answers) WITH ORDINALITY AS possible (answer, place)
                 WHERE (q.topic, q.name, q.heading) = (wanted_topic, wanted_name, wanted_heading)
                   AND q.key_number IS NOT DISTINCT FROM wanted_key
                 GROUP BY possible.answer
                 ORDER BY min(possible.place), possible.answer);
$$;

-- A "place" is that of the --table to which the answers belong, if they belong to one.
CREATE TEMP VIEW open_question AS
    SELECT row_number() OVER (ORDER BY q.topic, q.name, q.key_number, q.heading) AS number,
           concat(q.heading, E'\n  ' || string_agg(DISTINCT q.evidence, E'\n  ' ORDER BY q.evidence)) AS text,
           pg_temp.merged_answers(q.topic, q.name, q.key_number, q.heading) AS answers,
           (SELECT array_position(job.named_tables, k.root) FROM job JOIN job_key AS k ON k.number = q.key_number)
               AS place
    FROM question AS q
    GROUP BY q.topic, q.name, q.key_number, q.heading;

-- An answer as one line for a shell.
CREATE FUNCTION pg_temp.answer_for_shell(answer text) RETURNS text
IMMUTABLE LANGUAGE sql AS $$
    SELECT string_agg(option.parts[1] || ' ' || pg_temp.shell_quoted(option.parts[2]), ' ' ORDER BY option.place)
        || '  ' || split_part(answer, E'\n', 1)
    FROM regexp_matches(answer, '^(--[a-z-]+) (.*)$', 'gn') WITH ORDINALITY AS option (parts, place);
$$;

-- With several tables, a --link must follow its own.  The caller gives them as the user wrote them.
CREATE FUNCTION pg_temp.answers_to(asked open_question, table_options text[]) RETURNS SETOF text
IMMUTABLE LANGUAGE sql AS $$
    SELECT CASE
               WHEN cardinality(table_options) = 1 OR asked.place IS NULL THEN possible.answer
               ELSE replace(possible.answer, E'\n--link ', format(E'\n--table %s\n--link ', table_options[asked.place]))
           END
    FROM unnest(asked.answers) AS possible (answer);
$$;

CREATE FUNCTION pg_temp.question_lines(table_options text[] DEFAULT '{""}') RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format(E'%s. %s\n    %s', q.number, q.text,
        (SELECT string_agg(pg_temp.answer_for_shell(possible.answer), E'\n    ')
         FROM pg_temp.answers_to(q, table_options) AS possible (answer)))
    FROM open_question AS q
    ORDER BY q.number;
$$;

-- The same for --write-job.  To answer, the user takes the "#" off the lines that begin with "#--".
CREATE FUNCTION pg_temp.job_file_lines(table_options text[]) RETURNS SETOF text
LANGUAGE sql AS $$
    SELECT format(E'\n%s\n%s',
        regexp_replace(q.text, '^', '# ', 'gn'),
        (SELECT string_agg(regexp_replace(possible.answer, '^(?!# )', '#', 'gn'), E'\n')
         FROM pg_temp.answers_to(q, table_options) AS possible (answer)))
    FROM open_question AS q
    ORDER BY q.number;
$$;

CREATE FUNCTION pg_temp.stop_if_asked(table_options text[] DEFAULT '{""}') RETURNS void
LANGUAGE sql AS $$
    SELECT pg_temp.fail(
        format(E'%s question(s) about %s must be answered first:\n%s', count(*), job.name,
            string_agg(listed.line, E'\n')),
        CASE job.command
            WHEN 'switch' THEN 'Add an answer to each. For a --link, run "prepare" again with it.'
            ELSE 'Add an answer to each. "plan --write-job FILE" writes them all into a file for --job.'
        END)
    FROM job
    CROSS JOIN pg_temp.question_lines(table_options) AS listed (line)
    GROUP BY job.name, job.command;
$$;
