import sys

import sqlalchemy as sa
from psycopg.types import TypeInfo
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

a, b, c, d, typo = sys.argv[1:]
engine = sa.create_engine("postgresql+psycopg://")


@sa.event.listens_for(engine, "connect")
def register_muid(conn, _):
    TypeInfo.fetch(conn, "muid").register(conn)


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "items"
    id = mapped_column(
        sa.String, primary_key=True, server_default=sa.text("gen_muid()"))
    refs = mapped_column(sa.ARRAY(sa.String))


with Session(engine) as session:
    generated = [Item(), Item()]
    session.add_all(generated)
    session.flush()
    assert len(generated[0].id) == 16 and generated[0].id < generated[1].id
    session.rollback()

    session.add(Item(id=a, refs=[d, a]))
    print(session.scalar(sa.insert(Item).values(id=b).returning(Item.id)))
    session.execute(sa.insert(Item), [{"id": c}, {"id": d}])
    session.commit()

    ids = sa.select(Item.id).order_by(Item.id)
    wanted = sa.literal([a, c], sa.ARRAY(sa.String))
    print(*session.scalars(ids.where(Item.id == a)))
    assert session.scalars(ids.where(Item.id.in_([a, c]))).all() == [a, c]
    print(*session.scalars(ids.where(Item.id == sa.any_(wanted))))
    print(*session.scalars(ids.where(Item.id > a).limit(2)))
    print(*session.get(Item, a).refs)
    try:
        session.execute(sa.insert(Item).values(id=typo))
    except sa.exc.DataError as error:
        print(error.orig.sqlstate)
