-- Adds the SQL edition's schema to the end of this database's search_path, for
-- connections that are made from now on.  Run it as the database's owner.
--
-- A role's own path hides the database's.  Such a role runs this too, which adds
-- the schema to that path, in this database only.

DO $$
DECLARE
    everyone CONSTANT oid := 0;
    every_database CONSTANT oid := 0;
    this_database CONSTANT oid := (SELECT oid FROM pg_database WHERE datname = current_database());
    this_role CONSTANT oid := (SELECT oid FROM pg_roles WHERE rolname = session_user);

    -- Where something hides the configuration file's path, only a superuser could read that.
    server_path CONSTANT text := (
        SELECT
            CASE
                WHEN source IN ('user', 'database user', 'client') THEN boot_val
                ELSE reset_val
            END
        FROM pg_settings
        WHERE name = 'search_path'
    );
    role oid;
    path text;
BEGIN
    FOREACH role IN ARRAY ARRAY[everyone, this_role] LOOP
        path := (
            SELECT option.option_value
            FROM
                pg_db_role_setting AS setting,
                pg_options_to_table(setting.setconfig) AS option
            WHERE
                option.option_name = 'search_path'
                AND setting.setrole = role
                AND setting.setdatabase IN (this_database, every_database)
            ORDER BY setting.setdatabase DESC
            LIMIT 1
        );
        IF role = everyone THEN
            path := coalesce(path, server_path);
        END IF;
        CONTINUE WHEN path IS NULL OR path ~ '(^|,) *"?muid"? *(,|$)';

        -- FROM CURRENT takes the list as it is, so nothing is quoted twice.
        PERFORM set_config('search_path', concat_ws(', ', nullif(nullif(path, ''), '""'), 'muid'), true);
        IF role = everyone THEN
            EXECUTE format('ALTER DATABASE %I SET search_path FROM CURRENT', current_database());
        ELSE
            EXECUTE
                format(
                    'ALTER ROLE SESSION_USER IN DATABASE %I SET search_path FROM CURRENT',
                    current_database()
                );
        END IF;
    END LOOP;
END;
$$;
