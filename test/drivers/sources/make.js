// Prints ids from their own libraries, each with the Unix milliseconds that the library reads from it.
const { Snowflake } = require('@sapphire/snowflake');
const { ObjectId } = require('bson');
const { typeid } = require('typeid-js');
const ulid = require('ulid');
const uuid = require('uuid');
const { uuidv7 } = require('uuidv7');

const withTime = (id) => [id, parseInt(id.replace('-', '').slice(0, 12), 16)];
const monotonic = ulid.monotonicFactory();
const snowflake = new Snowflake(new Date('2015-01-01T00:00:00Z'));
let made = 0;

const libraries = {
  uuid: () => withTime(uuid.v7()),
  uuidv7: () => withTime(uuidv7()),
  ulid: (id = monotonic()) => [id, ulid.decodeTime(id)],
  typeid: (id = typeid('order_line')) => [id.toString(), withTime(id.toUUID())[1]],
  objectid: (id = new ObjectId()) => [id.toHexString(), id.getTimestamp().getTime()],
  snowflake: (id = snowflake.generate({ increment: BigInt(made % 4096) })) => [id, snowflake.timestampFrom(id)],
};

for (const [name, make] of Object.entries(libraries)) {
  for (made = 0; made < Number(process.argv[2]); made++) {
    console.log([name, made, ...make()].join('\t'));
  }
}
