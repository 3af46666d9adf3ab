"""A site with EitherKeyField does in each state what it did with its old key."""

from functools import partial
from types import SimpleNamespace

import pytest
from django.contrib.postgres.functions import RandomUUID
from django.core.exceptions import FieldError
from django.db import DatabaseError, connections, models, transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, Subquery, Value
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import GreaterThan
from django.test.utils import isolate_apps
from twins import UNMIGRATED, Twins

from pgmuid.migrating.django import EitherKeyField, steady_keys

OLD_KEYS = {
    "bigint": lambda: models.BigAutoField(primary_key=True),
    "uuid": lambda: models.UUIDField(primary_key=True, db_default=RandomUUID()),
}


def declare(key, database):
    with isolate_apps("blog"):

        class Author(models.Model):
            id = key
            name = models.TextField()
            score = models.IntegerField(default=0)

            class Meta:
                app_label, db_table = "blog", "author"

        class Book(models.Model):
            id = models.AutoField(primary_key=True)
            name = models.TextField()
            author = models.ForeignKey(Author, models.CASCADE, null=True)
            critic = models.ForeignKey(
                Author, models.SET_NULL, "reviewed", null=True, db_constraint=False
            )

            class Meta:
                app_label, db_table = "blog", "book"

    return SimpleNamespace(
        database=database,
        authors=Author.objects.using(database),
        books=Book.objects.using(database),
    )


def names(queryset):
    return sorted(queryset.values_list("name", flat=True))


def find(site, name, a, b, c):
    return names(site.authors.filter(pk=a)), names(site.authors.exclude(id=b))


def find_several(site, name, *keys):
    found = site.authors.in_bulk(keys).values()
    return sorted(row.name for row in found), names(site.authors.exclude(pk__in=keys))


def find_by_link(site, name, a, b, c):
    either = Q(author=a) | Q(critic__id=b)
    return names(site.books.filter(either)), names(
        site.books.exclude(author__in=[a, c])
    )


def find_through_link(site, name, a, b, c):
    found = site.authors.filter(book__critic=a).exclude(reviewed__author=b)
    return names(found), names(site.books.filter(author=F("critic")))


def find_by_subquery(site, name, a, b, c):
    books = site.books.filter(author__in=[a, b])
    return (
        names(site.authors.filter(pk__in=books.values("critic"))),
        names(site.authors.filter(Exists(books.filter(author=OuterRef("pk"))))),
        names(site.books.alias(who=Coalesce("critic", "author")).filter(who=c)),
    )


def count(site, name, a, b, c):
    counted = site.authors.annotate(books=Count("book", filter=~Q(book__critic=a)))
    return names(counted.filter(books__gt=0))


def prefetch(site, name, *keys):
    found = site.authors.filter(pk__in=keys).prefetch_related("book_set")
    return sorted(book.name for row in found for book in row.book_set.all())


def update(site, name, a, b, c):
    return site.authors.exclude(pk__in=[a, b]).update(score=F("score") + 1)


def relink(site, name, a, b, c):
    author = site.authors.filter(pk=b).first()
    return site.books.filter(author=a).update(critic=author)


def insert(site, name, a, b, c):
    return site.books.create(name=name, author_id=a).name


def insert_author(site, name, a, b, c):
    author = site.authors.create(name=name)
    return author.book_set.create(
        name=name, critic=site.authors.filter(pk=a).first()
    ).name


def delete(site, name, a, b, c):
    return site.authors.filter(pk=a).filter(pk__in=[b, c]).delete()[0]


def delete_books(site, name, a, b, c):
    return site.books.filter(author=a, critic=b).delete()[0]


ACTIONS = [
    *(find, find_several, find_by_link, find_through_link, find_by_subquery, count),
    *(prefetch, update, relink, insert, insert_author, delete, delete_books),
]


def act(site, action, *arguments):
    try:
        with transaction.atomic(site.database):
            return action(site, *arguments)
    except DatabaseError:
        return "refused"


def act_in_and_out_of_requests(site, choose, *arguments):
    if choose([True, False]):
        return act(site, *arguments)
    with steady_keys():
        return act(site, *arguments)


@pytest.mark.parametrize("key_type", OLD_KEYS)
def test_twins(blog, key_type):
    twins = Twins(key_type)
    migrated = declare(EitherKeyField(OLD_KEYS[key_type]()), "default")
    unmigrated = declare(OLD_KEYS[key_type](), "unmigrated")
    connections["unmigrated"] = connections["default"].copy("unmigrated")
    connections["unmigrated"].settings_dict["NAME"] = UNMIGRATED
    try:
        on_migrated = partial(act_in_and_out_of_requests, migrated, twins.random.choice)
        twins.compare(ACTIONS, on_migrated, partial(act, unmigrated))
    finally:
        connections["unmigrated"].close()


def test_what_a_switch_would_change_is_refused_before_it(blog):
    posts, users, notes = blog.Post.objects, blog.User.objects, blog.Note.objects
    as_text = posts.annotate(text=Cast("pk", models.TextField()))
    latest = posts.values("author").annotate(latest=Max("pk")).values("latest")
    for name in ("gt", "gte", "lt", "lte", "iexact", "contains", "startswith", "regex"):
        with pytest.raises(FieldError, match=f'"{name}" lookup.*Use "exact"'):
            posts.filter(**{f"pk__{name}": 1000})
    for query in [
        lambda: posts.filter(id__range=(1, 5)),
        lambda: posts.filter(author__gt=1),
        lambda: posts.filter(author_id__lte=1),
        lambda: posts.filter(author__id__lt=1),
        lambda: posts.exclude(readers__gte=1),
        lambda: users.filter(post__gt=1),
        lambda: notes.filter(object_id__gt=1),
        lambda: posts.filter(GreaterThan(F("pk"), 1)),
        lambda: posts.filter(pk=F("author")),
        lambda: posts.filter(pk=Value("1")),
        lambda: posts.filter(pk__in=[1, Value(2)]),
        lambda: posts.filter(pk__in=notes.values("id")),
        lambda: posts.filter(pk__in=latest),
        lambda: notes.filter(id=Subquery(posts.values("pk")[:1])),
        lambda: as_text.filter(text="1"),
    ]:
        with pytest.raises(FieldError, match="other rows after the switch"):
            query().delete()
    assert not posts.filter(author__isnull=True, title__gt="a", notes__gt=1).exists()
