-- Input errors are soft.
\pset format unaligned
SELECT count(*) FROM valid WHERE pg_input_is_valid(text, 'muid');
SELECT count(*) FROM invalid
WHERE form = 'text' AND NOT pg_input_is_valid(input, 'muid');
SELECT pg_input_is_valid('{A2kXZ3W14Yc8Pl21}', 'muid[]');
SELECT * FROM pg_input_error_info('A2kX3ZW14Yc8Pl20', 'muid');
