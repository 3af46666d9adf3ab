from sqlmodel import Field, SQLModel

from pgmuid import generate
from pgmuid.sqlmodel import Muid


class Team(SQLModel, table=True):
    id: Muid = Field(default_factory=generate, primary_key=True)


class Hero(SQLModel, table=True):
    id: Muid = Field(default_factory=generate, primary_key=True)
    team_id: Muid | None = Field(default=None, foreign_key="team.id")
