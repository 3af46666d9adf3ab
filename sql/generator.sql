-- gen_muid() in one session, in both editions.  The TAP tests have concurrency, clocks and restarts.
\pset format unaligned
SELECT clock_timestamp() AS before \gset
CREATE TABLE made (n int, id muid PRIMARY KEY DEFAULT gen_muid());
INSERT INTO made SELECT generate_series(1, 20000);
SELECT count(*) FROM (SELECT *, rank() OVER (ORDER BY id) FROM made) r
WHERE n = rank AND muid_is_valid(muid_send(id))
  AND muid_time(id) BETWEEN :'before' AND clock_timestamp();

-- 20,000 uniform draws from 65,536 values give about 17,200 different ones.
SELECT count(DISTINCT discriminator) BETWEEN 16500 AND 18000 AS uniform
FROM made, muid_inspect(id);

-- setseed() does not repeat the draws, and they do not disturb random().
CREATE FUNCTION seeded_run(draws int, OUT discriminators int[], OUT next float8)
LANGUAGE sql AS $$
    SELECT setseed(0.5);
    SELECT array_agg((muid_inspect(gen_muid())).discriminator), random()
    FROM generate_series(1, draws);
$$;
SELECT a.discriminators <> b.discriminators[1:8] AS draws_differ,
       a.next = b.next AS random_repeats
FROM seeded_run(8) a, seeded_run(9) b;

BEGIN READ ONLY;
SELECT gen_muid() > max(id) AS read_only FROM made;
COMMIT;

-- Looking at the status uses up nothing.
SELECT gen_muid() AS last \gset
SELECT latest_time = muid_time(:'last') AS unmoved, lead = '0' AS no_lead FROM muid_generator_status();
SELECT latest_time = muid_time(:'last') AS unmoved FROM muid_generator_status();

CREATE ROLE regress_muid_user;
SET ROLE regress_muid_user;
SELECT gen_muid() > :'last' AS allowed FROM muid_generator_status();
SELECT muid_generator_advance(:'last');
SELECT muid_generator_reset();
RESET ROLE;

DROP ROLE regress_muid_user;
DROP TABLE made;
DROP FUNCTION seeded_run;
