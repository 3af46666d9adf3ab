/** Make, check and convert µIDs, the ids of PostgreSQL's muid type. An id is a plain string of 16 characters. */
export { fromBytes, InvalidMuid, isValid, parse, toBytes } from './codec.js';
export { fromUuid, maxAt, minAt, timeOf, toUuid } from './convert.js';
export { generate, Generator, reset } from './generator.js';
export { type Id, type IdInput, Kind, Prefixed, type PublicId } from './public.js';
