import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';

import { PrismaClient } from './generated/client.js';

const prisma = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.DATABASE_URL }) });

// Only for arrays.  Prisma uses node-postgres's global parsers; 1009 is text[].
const [{ oid }] = await prisma.$queryRaw<[{ oid: bigint }]>`SELECT 'muid[]'::regtype::oid::bigint AS oid`;
pg.types.setTypeParser(Number(oid), pg.types.getTypeParser(1009 as never));

const { id } = await prisma.item.create({ data: {} });
await prisma.item.create({ data: { parentId: id, refs: [id] } });
const child = await prisma.item.findFirstOrThrow({ where: { id: { gt: id } }, include: { parent: true } });
console.log(child.id, child.parent?.id, child.refs[0]);
await prisma.$disconnect();
