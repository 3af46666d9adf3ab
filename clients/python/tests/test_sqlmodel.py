import subprocess
import sys
from typing import Annotated, Optional

import pytest
import sqlalchemy as sa
from pydantic import ValidationError
from sqlmodel import Field, Session, SQLModel, select
from support import column_types
from with_sqlmodel import Hero, Team

import pgmuid
from pgmuid import pydantic
from pgmuid.sqlalchemy import Muid as ColumnType
from pgmuid.sqlmodel import Muid


def store_and_find(engine):
    SQLModel.metadata.create_all(engine, [Team.__table__, Hero.__table__])
    with Session(engine) as session:
        session.add(team := Team())
        session.flush()
        session.add_all([hero := Hero(team_id=team.id), Hero()])
        session.commit()
        assert session.exec(select(Hero).join(Team)).one().id == hero.id
        assert type(hero.id) is str and pgmuid.is_valid(hero.id)
    engine.dispose()


def test_postgresql(database):
    store_and_find(sa.create_engine("postgresql+psycopg://"))
    assert column_types(database, "hero") == {"id": "muid", "team_id": "muid"}


def test_sqlite():
    store_and_find(sa.create_engine("sqlite://"))


def test_validation():
    with pytest.raises(ValidationError, match="checksum"):
        Hero.model_validate({"team_id": "A2kXZ3W14Yc8PI20"})


def test_every_way_to_declare_a_column():
    class Shared(SQLModel):
        inherited: Muid

    class Variants(Shared, table=True):
        id: Annotated[Muid, Field(primary_key=True)]
        optional: Optional[Muid] = None  # noqa: UP045
        renamed: Muid = Field(sa_column_kwargs={"name": "other_name"})
        chosen: pydantic.Muid = Field(sa_type=sa.String)
        text: str

    columns = Variants.__table__.columns
    muids = {column.name for column in columns if isinstance(column.type, ColumnType)}
    assert muids == {"inherited", "id", "optional", "other_name"}


def test_the_types_for_pydantic_make_muid_columns_too():
    script = """if True:
        from typing import Annotated
        from pgmuid import Prefixed
        from pgmuid.pydantic import Muid, PublicOutput
        from sqlmodel import Field, SQLModel
        class Item(SQLModel, table=True):
            id: Muid = Field(primary_key=True)
            shown: Annotated[str, PublicOutput(Prefixed("item"))] | None
        print(*(column.type for column in Item.__table__.c))"""
    command = [sys.executable, "-W", "error", "-c", script]
    assert subprocess.check_output(command, text=True) == "muid muid\n"
