\echo Use "ALTER EXTENSION muid UPDATE TO '1.2'" to load this file. \quit

-- The rules at the top of muid--1.0.sql hold here too.  Functions name the
-- library "muid-1.2", which a backend can load even if it has an older one loaded.
