"""Follows docs/migrating-alembic.md."""

import asyncio
import runpy
import shutil
from types import SimpleNamespace

import pytest
from conftest import EXAMPLES, HERE, doc_blocks, new_database, python, run, schema, sql
from sqlalchemy import NullPool, create_engine, select
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session, selectinload

import pgmuid

PAGE = "migrating-alembic.md"


def release(tmp_path, example):
    folder = shutil.copytree(HERE / "shop", tmp_path / example)
    shutil.copytree(EXAMPLES / example, folder, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "env.py", folder)
    orm = SimpleNamespace(**runpy.run_path(folder / "orm.py"))
    orm.alembic = lambda *words, **how: python(folder, "-m", "alembic", *words, **how)
    return orm


@pytest.fixture
def releases(tmp_path):
    both = [release(tmp_path, example) for example in ("either_key", "muid_key")]
    yield both
    for orm in both:
        orm.engine.dispose()


def follow(heading):
    run(HERE, "sh", "-ec", *doc_blocks(PAGE, heading, "sh"))


def shop(session, orm, keys):
    """Adds a customer with an order, and then an order for each of these keys."""
    customers = [orm.Customer(orders=[orm.Order()]) for _ in range(2)]
    session.add_all(customers)
    session.add_all(orm.Order(customer_id=key) for key in keys)
    session.flush()
    for key in keys:
        customer = session.get(orm.Customer, key, options=[selectinload("*")])
        assert {order.customer_id for order in customer.orders} == {customer.id}
    unknown = [pgmuid.generate()]
    found = select(orm.Customer).where(orm.Customer.id.in_(keys + unknown))
    assert len(session.scalars(found).all()) == len(keys)
    session.commit()
    return customers[0].id


async def shop_with_asyncpg(orm, keys):
    url = "postgresql+asyncpg://?prepared_statement_cache_size=0"
    engine = create_async_engine(url, poolclass=NullPool)
    async with AsyncSession(engine) as session:
        return await session.run_sync(shop, orm, keys)


def shop_with_each_driver(orm, keys):
    psycopg2 = create_engine("postgresql+psycopg2://", poolclass=NullPool)
    for engine in (orm.engine, psycopg2):
        with Session(engine) as session:
            shop(session, orm, keys)
    return asyncio.run(shop_with_asyncpg(orm, keys))


def test_each_step(releases):
    first, second = releases
    first.alembic("upgrade", "head")
    old_key = shop_with_each_driver(first, [])
    assert "muid-migrate switch" in second.alembic("upgrade", "head", succeeds=False)

    with Session(first.engine) as session:
        customer = session.get(first.Customer, old_key)
        session.commit()
        follow("Switch")
        customer.orders.append(first.Order())
        session.commit()
        assert len(customer.orders) == 2

    second.alembic("upgrade", "head")
    muid = shop_with_each_driver(second, [])
    assert pgmuid.is_valid(shop_with_each_driver(first, [old_key, muid]))

    second.alembic("downgrade", "tables")
    follow("Going back")
    assert shop_with_each_driver(first, [old_key, muid]).isdigit()

    follow("Switch")
    second.alembic("upgrade", "head")
    follow("Finish")
    shop_with_each_driver(second, [muid])
    orders = "SELECT count(*) FROM orders JOIN customers c ON c.id = customer_id"
    assert sql(f"{orders} WHERE id_old = {old_key}") == [(2 + 2 * 3,)]
    assert sql(f"{orders} WHERE c.id = '{muid}'") == [(1 + 3 * 3,)]
    second.alembic("check")

    migrated = schema()
    new_database()
    first.alembic("upgrade", "head")
    original = schema()
    second.alembic("upgrade", "head")
    assert schema() == migrated
    second.alembic("downgrade", "tables")
    assert schema() == original
