-- COPY can skip rows with bad ids.
CREATE TABLE lenient (id muid);
SET client_min_messages = warning;
COPY lenient FROM stdin (ON_ERROR ignore);
0000000000000Ezx
A2kX3ZW14Yc8Pl20
junk
A2kXZ3W14Yc8Pl20
\.
TABLE lenient;
DROP TABLE lenient;
