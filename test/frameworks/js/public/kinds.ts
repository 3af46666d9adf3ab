import { type Id, Prefixed, type PublicId } from 'pgmuid';
import { Sealed } from 'pgmuid/sealed';

const keys = (process.env.SEAL_KEYS ?? '').split(',').map((key) => Buffer.from(key, 'hex'));
export const customer = new Sealed('cus', keys);
export const order = new Sealed('ord', keys);
export const article = new Prefixed('art');

export const shown: PublicId<'cus'> = customer.format('A2kXZ3W14Yc8Pl20');
export const stored: Id<'cus'> = customer.parse(shown);

// @ts-expect-error: a customer's id is not an order's
export const mistake: Id<'ord'> = stored;
