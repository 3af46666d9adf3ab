"""Other old keys than the blog's, with a child model and a link with no constraint."""

import pytest
from django.contrib.postgres.functions import RandomUUID
from django.db import connection, migrations, models
from django.db.migrations.state import ProjectState
from django.test.utils import isolate_apps
from steps import HERE, run, schema

from pgmuid.migrating.django import AdoptMuidKey, EitherKeyField, NotSwitched

OLD_KEYS = {
    "integer": lambda: models.AutoField(primary_key=True),
    "uuid": lambda: models.UUIDField(primary_key=True, db_default=RandomUUID()),
}


def tables(key):
    parent = models.OneToOneField(
        "blog.Animal", models.CASCADE, parent_link=True, primary_key=True
    )
    link = models.ForeignKey("blog.Dog", models.CASCADE, db_constraint=False)
    return [
        migrations.CreateModel("Animal", [("id", key)]),
        migrations.CreateModel("Dog", [("animal_ptr", parent)], bases=["blog.animal"]),
        migrations.CreateModel("Walk", [("id", OLD_KEYS["integer"]()), ("dog", link)]),
    ]


def migrate(state, operations, direction="apply"):
    migration = migrations.Migration("step", "blog")
    migration.operations = operations
    with connection.schema_editor() as editor:
        return getattr(migration, direction)(state.clone(), editor)


@pytest.mark.parametrize("kind", OLD_KEYS)
@isolate_apps("blog")
def test_kind(blog, kind):
    class Animal(models.Model):
        __module__ = blog.__name__
        id = EitherKeyField(OLD_KEYS[kind]())

    class Dog(Animal):
        __module__ = blog.__name__

    class Walk(models.Model):
        __module__ = blog.__name__
        dog = models.ForeignKey(Dog, models.CASCADE, db_constraint=False)

    adoption = [AdoptMuidKey("animal")]
    creation = tables(OLD_KEYS[kind]())
    state = migrate(ProjectState(), creation)
    original = schema()
    migrate(state, adoption)
    adopted = schema()
    migrate(state, adoption, "unapply")
    assert schema() == original

    dog = Dog.objects.create()
    Walk.objects.create(dog=dog)
    with pytest.raises(NotSwitched, match="muid-migrate switch"):
        migrate(state, adoption)
    job = ["--table", "blog_animal"]
    options = ["--fallback-time", "2020-01-01", "--link", "blog_walk.dog_id"]
    run(HERE, "muid-migrate", "prepare", *job, *options)
    run(HERE, "muid-migrate", "switch", *job)
    Walk.objects.create(dog=dog)
    assert Dog.objects.get(pk=dog.pk).walk_set.count() == 2

    state = migrate(state, adoption)
    state.clear_delayed_apps_cache()
    assert schema() == adopted
    animal = state.apps.get_model("blog", "Animal").objects.get(id_old=dog.pk)
    assert animal.dog.walk_set.count() == 2
