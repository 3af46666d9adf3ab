"""An application with EitherKey does in each state what it did with its old key."""

from functools import partial
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from twins import UNMIGRATED, Twins

from pgmuid.migrating.sqlalchemy import EitherKey

OLD_TYPES = {"bigint": sa.BigInteger(), "uuid": sa.Uuid(as_uuid=False)}


def declare(key_type):
    class Base(orm.DeclarativeBase):
        pass

    class Author(Base):
        __tablename__ = "author"
        id = orm.mapped_column(key_type, sa.FetchedValue(), primary_key=True)
        name = orm.mapped_column(sa.Text)
        score = orm.mapped_column(sa.Integer, default=0)
        books = orm.relationship("Book", back_populates="author")

    class Book(Base):
        __tablename__ = "book"
        id = orm.mapped_column(sa.Integer, primary_key=True)
        name = orm.mapped_column(sa.Text)
        author_id = orm.mapped_column(sa.ForeignKey("author.id"))
        critic_id = orm.mapped_column(key_type)
        author = orm.relationship(Author, back_populates="books")

    return SimpleNamespace(Author=Author, Book=Book)


def names(app, model, *conditions):
    return sorted(app.session.scalars(sa.select(model.name).where(*conditions)))


def get(app, name, a, b, c):
    author = app.session.get(app.Author, a)
    return author and (author.name, sorted(book.name for book in author.books))


def find(app, name, a, b, c):
    key = app.Author.id
    conditions = [key == a, key != b, key.in_([a, b, c]), key.not_in([a, b, c])]
    return [names(app, app.Author, condition) for condition in conditions]


def find_by_link(app, name, a, b, c):
    book = app.Book
    conditions = [
        (book.author_id == a) | (book.critic_id == b),
        book.author_id.is_distinct_from(a),
        book.author_id.not_in([a, c]),
        book.author_id == book.critic_id,
        book.author.has(app.Author.id == c),
        sa.tuple_(book.author_id, book.critic_id).in_([(a, b), (c, c)]),
        sa.func.coalesce(book.critic_id, book.author_id) == a,
    ]
    return [names(app, book, condition) for condition in conditions]


def find_by_subquery(app, name, a, b, c):
    critics = sa.select(app.Book.critic_id).where(app.Book.author_id.in_([a, b]))
    books = sa.select(sa.func.count(app.Book.author_id)).where(app.Book.critic_id != c)
    books = books.where(app.Book.author_id == app.Author.id).scalar_subquery()
    return names(app, app.Author, app.Author.id.in_(critics) | (books > 1))


def load_eagerly(app, name, *keys):
    query = sa.select(app.Author).where(app.Author.id.in_(keys))
    found = app.session.scalars(query.options(orm.selectinload(app.Author.books)))
    return sorted(book.name for author in found for book in author.books)


def update(app, name, a, b, c):
    """The objects that the session holds must follow."""
    held = app.session.scalars(sa.select(app.Author)).all()
    statement = sa.update(app.Author).where(app.Author.id.in_([a, b]))
    app.session.execute(statement.values(score=app.Author.score + 1))
    return sorted((author.name, author.score) for author in held)


def relink(app, name, a, b, c):
    if not names(app, app.Book, app.Book.author_id == a):
        return None
    statement = sa.update(app.Book).where(app.Book.author_id == a)
    return app.session.execute(statement.values(author_id=b)).rowcount


def rename(app, name, a, b, c):
    statement = sa.update(app.Book).where(app.Book.critic_id == a)
    statement = statement.where(app.Book.author_id != b)
    return app.session.execute(statement.values(name=name)).rowcount


def insert(app, name, a, b, c):
    app.session.add(app.Book(name=name, author_id=a))


def insert_author(app, name, a, b, c):
    app.session.add(app.Author(name=name, books=[app.Book(name=name)]))


def copy(app, name, a, b, c):
    source = sa.select(sa.literal(name), app.Author.id, app.Author.id)
    source = source.where(app.Author.id == a)
    columns = ["name", "author_id", "critic_id"]
    app.session.execute(sa.insert(app.Book).from_select(columns, source))


def delete(app, name, a, b, c):
    if not names(app, app.Author, app.Author.id == a, app.Author.id.in_([b, c])):
        return None
    books = (app.Book.author_id == a) | (app.Book.critic_id == a)
    app.session.execute(sa.delete(app.Book).where(books))
    return app.session.execute(sa.delete(app.Author).where(app.Author.id == a)).rowcount


ACTIONS = [
    *(get, find, find_by_link, find_by_subquery, load_eagerly),
    *(update, relink, rename, insert, insert_author, copy, delete),
]


def act(app, engine, action, *arguments):
    try:
        with orm.Session(engine) as app.session, app.session.begin():
            return action(app, *arguments)
    except (sa.exc.IntegrityError, sa.exc.DataError):
        return "refused"


def act_with_numbers(app, engine, action, name, *keys):
    numbers = [int(key) if key.lstrip("-").isdigit() else key for key in keys]
    return act(app, engine, action, name, *numbers)


@pytest.fixture
def connect():
    engines = []

    def connect(url, **options):
        engines.append(sa.create_engine(url, **options))
        return engines[-1]

    yield connect
    for engine in engines:
        engine.dispose()


def connect_to_migrated(connect):
    return connect("postgresql+psycopg://", connect_args={"prepare_threshold": None})


@pytest.mark.parametrize("key_type", OLD_TYPES)
def test_twins(connect, key_type):
    twins = Twins(key_type)
    migrated = declare(EitherKey(OLD_TYPES[key_type], "author"))
    unmigrated = declare(OLD_TYPES[key_type])
    twins.compare(
        ACTIONS,
        partial(act, migrated, connect_to_migrated(connect)),
        partial(
            act_with_numbers, unmigrated, connect(f"postgresql+psycopg:///{UNMIGRATED}")
        ),
    )


def test_an_unknown_key_is_not_stored_as_another(connect):
    twins = Twins("bigint")
    app = declare(EitherKey(sa.BigInteger(), "author"))
    next(state for state in twins.states() if state == "both keys")

    def store(app):
        app.session.execute(sa.update(app.Book).values(critic_id=999))

    assert act(app, connect_to_migrated(connect), store) == "refused"


def test_what_a_switch_would_change_is_refused_before_it(connect):
    app = declare(EitherKey(sa.BigInteger(), "author"))
    key, link = app.Author.id, app.Book.author_id
    for condition in [
        lambda: key > 1000,
        lambda: link <= 1000,
        lambda: key.between(1, 5),
        lambda: key.like("1%"),
        lambda: key == app.Book.id,
        lambda: key.in_(sa.select(sa.func.max(link))),
    ]:
        with pytest.raises(sa.exc.ArgumentError, match="other rows.*Use =="):
            condition()

    as_text = sa.select(sa.cast(key, sa.Text).label("text")).subquery()
    with connect("sqlite://").connect() as connection:
        for condition in [
            sa.literal(5) < key,
            app.Book.id == link,
            sa.cast(key, sa.Integer) == 5,
            sa.func.abs(link) > 5,
            sa.tuple_(app.Author.name, key) > ("a", 5),
            as_text.c.text == "5",
        ]:
            with pytest.raises(sa.exc.ArgumentError, match="other rows"):
                connection.execute(sa.select(1).where(condition))
