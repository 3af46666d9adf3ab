import asyncio
import shutil

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from conftest import EXAMPLES, column_types
from orm import Customer, Order, engine
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.orm import Session

import pgmuid
from pgmuid.sqlalchemy import Muid, register


@pytest.fixture(scope="module")
def alembic(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alembic")
    config = Config(folder / "alembic.ini")
    config.set_main_option("script_location", str(folder))
    config.set_main_option("path_separator", "os")
    command.init(config, str(folder))
    shutil.copy(EXAMPLES / "env.py", folder)
    command.revision(config, autogenerate=True)
    command.upgrade(config, "head")
    yield config
    engine.dispose()


@pytest.fixture
def session(alembic):
    with Session(engine) as session:
        session.add(customer := Customer())
        session.flush()
        session.info["customer"] = customer.id
        yield session


def test_migration(alembic, database):
    expected = {"id": "muid", "customer_id": "muid", "gift_for": "muid[]"}
    assert column_types(database, "orders") == expected
    command.check(alembic)


def test_reflection(alembic):
    table = sa.Table("orders", sa.MetaData(), autoload_with=engine)
    assert isinstance(table.c.id.type, Muid)
    assert isinstance(table.c.gift_for.type.item_type, Muid)


def test_bulk_insert_and_queries(session):
    customer, statements = session.info["customer"], []
    sa.event.listen(
        session.connection(), "before_cursor_execute", lambda *a: statements.append(a)
    )
    orders = [Order(customer_id=customer, gift_for=[customer]) for _ in range(2000)]
    session.add_all(orders)
    session.flush()
    made = session.scalars(sa.insert(Customer).returning(Customer.id), [{}] * 2000)
    assert len(set(made)) == 2000
    assert len(statements) <= 4

    ids = [order.id for order in orders]
    session.expire_all()
    assert session.get(Order, ids[5]).gift_for == [customer]
    session.execute(sa.text("ANALYZE orders"))
    recent = pgmuid.min_at(pgmuid.time_of(ids[-1]))
    for condition, expected in [
        (Order.id == ids[7], [ids[7]]),
        (Order.id.in_(ids[:2]), ids[:2]),
        (Order.id > ids[100], ids[101:106]),
        (Order.id >= recent, [id for id in ids if id >= recent]),
    ]:
        query = sa.select(Order.id).where(condition).order_by(Order.id).limit(5)
        assert session.scalars(query).all() == expected
        sent, parameters = statements[-1][2:4]
        plan = session.connection().exec_driver_sql(f"EXPLAIN {sent}", parameters)
        assert "Index Cond" in " ".join(plan.scalars())


def test_delete_checks_the_foreign_key(session):
    session.add(Order(customer_id=session.info["customer"]))
    with pytest.raises(sa.exc.IntegrityError, match="foreign key"):
        session.execute(sa.delete(Customer))


def test_bad_id(session):
    with pytest.raises(sa.exc.StatementError, match="checksum") as error:
        session.get(Order, "A2kXZ3W14Yc8PI20")
    assert isinstance(error.value.orig, pgmuid.InvalidMuid)


def test_literal():
    value = sa.literal("A2kXZ3W14Yc8Pl20", Muid)
    assert "'A2kXZ3W14Yc8Pl20'" in str(
        value.compile(compile_kwargs={"literal_binds": True})
    )


def test_arrays_need_register(database):
    plain = sa.create_engine("postgresql+psycopg://", poolclass=sa.NullPool)
    with plain.connect() as conn, pytest.raises(TypeError, match="register"):
        conn.scalar(sa.select(sa.cast([pgmuid.generate()], sa.ARRAY(Muid))))


@pytest.mark.parametrize("driver", ["psycopg", "asyncpg"])
def test_async(database, driver):
    id = pgmuid.generate()

    async def fetch():
        engine = create_async_engine(f"postgresql+{driver}://", poolclass=sa.NullPool)
        register(engine.sync_engine)
        async with engine.connect() as conn:
            query = sa.select(sa.literal(id, Muid), sa.cast([id], sa.ARRAY(Muid)))
            return (await conn.execute(query)).one()

    assert asyncio.run(fetch()) == (id, [id])
