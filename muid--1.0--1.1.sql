\echo Use "ALTER EXTENSION muid UPDATE TO '1.1'" to load this file. \quit

-- The rules at the top of muid--1.0.sql hold here too.  Functions name the
-- library "muid-1.1", which a backend can load even if it has 1.0's loaded.

--
-- Mending 1.0
--

DO $$
DECLARE
    path pg_catalog.text := pg_catalog.current_setting('search_path');
    home pg_catalog.name := pg_catalog.current_schema();
    func record;
    role pg_catalog.regrole;
BEGIN
    -- The schema may hold operators that fit better than the built-in ones.
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);

    -- Default privileges must not hand out the privileged functions.  What they
    -- gave is in pg_init_privs, and a deliberate grant is not.
    FOR func IN
        SELECT p.oid, p.proowner, p.proacl, i.initprivs
        FROM pg_proc p JOIN pg_init_privs i ON i.classoid = p.tableoid AND i.objoid = p.oid
        WHERE p.oid IN (format('%I.muid_generator_advance(%1$I.muid)', home)::regprocedure,
                        format('%I.muid_generator_reset()', home)::regprocedure)
    LOOP
        FOR role IN
            SELECT grantee
            FROM (SELECT * FROM aclexplode(func.proacl) INTERSECT
                  SELECT * FROM aclexplode(func.initprivs)) AS unchanged
            WHERE grantee <> func.proowner
        LOOP
            EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s CASCADE', func.oid::regprocedure, role);
            RAISE WARNING 'role % may not execute %', role, func.oid::regprocedure
                USING DETAIL = 'Default privileges do not apply to this function.',
                      HINT = 'Use GRANT if the role should operate the generator.';
        END LOOP;

        -- REVOKE has recorded the grants that remain as the extension's own,
        -- which pg_dump would then leave out.
        UPDATE pg_init_privs
        SET initprivs = ARRAY[makeaclitem(func.proowner, func.proowner, 'EXECUTE', false)]
        WHERE classoid = 'pg_proc'::regclass AND objoid = func.oid;
        DELETE FROM pg_shdepend
        WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND classid = 'pg_proc'::regclass AND objid = func.oid
          AND deptype = 'i' AND refobjid <> func.proowner;
    END LOOP;

    -- A database that pg_upgrade brought from 17 or earlier lacks this.
    IF current_setting('server_version_num')::integer >= 180000 AND NOT EXISTS (
        SELECT FROM pg_opclass c JOIN pg_amproc p ON p.amprocfamily = c.opcfamily
        WHERE c.opckeytype = format('%I.muid_gist_key', home)::regtype AND p.amprocnum = 12)
    THEN
        EXECUTE format('ALTER OPERATOR FAMILY %I.muid_ops USING gist ADD FUNCTION 12 ("any", "any")'
                       ' gist_translate_cmptype_common(integer)', home);
    END IF;

    PERFORM set_config('search_path', path, true);
END
$$;
