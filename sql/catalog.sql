-- Everything that the extension creates.  Programs and dumps rely on these
-- lines, so a later version may add to them but not change them.
\pset format unaligned
\pset tuples_only on
CREATE TEMP VIEW members AS
SELECT classid, objid FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'muid');

-- Volatility, parallel safety, then any of strict, leakproof and restricted.
SELECT proname || '(' || pg_get_function_arguments(oid) || ') ' || pg_get_function_result(oid),
       concat_ws(' ', provolatile, proparallel,
                 CASE WHEN proisstrict THEN 'strict' END,
                 CASE WHEN proleakproof THEN 'leakproof' END,
                 CASE WHEN prosecdef THEN 'definer' END,
                 CASE WHEN NOT has_function_privilege('public', oid, 'EXECUTE') THEN 'revoked' END)
FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid) ORDER BY 1;

SELECT typname, typlen, typbyval, typalign, typstorage, typcategory, typispreferred
FROM pg_type JOIN members ON (classid, objid) = (tableoid, oid)
WHERE typelem = 0 ORDER BY 1;

SELECT castsource::regtype::text, casttarget::regtype::text, castcontext
FROM pg_cast JOIN members ON (classid, objid) = (tableoid, oid) ORDER BY 1, 2;

SELECT oid::regoperator::text, oprcom::regoperator, oprnegate::regoperator,
       oprrest, oprjoin, oprcanhash, oprcanmerge
FROM pg_operator JOIN members ON (classid, objid) = (tableoid, oid) ORDER BY 1;

SELECT amname, opfname, string_agg(amopstrategy || ' ' || oprname, ', ' ORDER BY amopstrategy)
FROM pg_amop JOIN pg_opfamily f ON f.oid = amopfamily JOIN pg_am a ON a.oid = amopmethod
JOIN pg_operator o ON o.oid = amopopr
WHERE amoplefttype = 'muid'::regtype GROUP BY 1, 2 ORDER BY 1, 2;

-- Nothing lacks a comment, array types aside.
SELECT count(*) FROM members
WHERE obj_description(objid, classid::regclass::text::name) IS NULL
  AND objid NOT IN ('muid[]'::regtype, 'muid_gist_key[]'::regtype);
