import { generate } from 'pgmuid';
import { muid, muidKey, withMuid } from 'pgmuid/typeorm';
import { Column, DataSource, Entity, JoinColumn, ManyToOne, PrimaryColumn } from 'typeorm';

@Entity('customers')
export class Customer {
  @PrimaryColumn(muidKey()) // made by the database
  id!: string;
}

@Entity('orders')
export class Order {
  @PrimaryColumn(muidKey())
  id: string = generate(); // made in the application

  @ManyToOne(() => Customer, { nullable: false })
  @JoinColumn({ name: 'customer_id' })
  customer!: Customer;

  @Column(muid({ name: 'gift_for', array: true, nullable: true }))
  giftFor!: string[] | null;
}

export default withMuid(
  new DataSource({
    type: 'postgres',
    url: process.env.DATABASE_URL,
    entities: [Customer, Order],
    migrations: ['migrations/*.js'],
  }),
);
