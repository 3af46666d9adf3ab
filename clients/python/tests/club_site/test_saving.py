from contextlib import nullcontext

import pytest
from club.keys import KEY, is_key, unused_key
from club.models import League, Team, Token, Topic
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models import Max
from django.test.utils import CaptureQueriesContext


def test_checks_and_migrations_are_quiet():
    call_command("check", databases=["default"], fail_level="WARNING")
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.parametrize("model", [Topic, Token, League])
def test_save_gives_a_key_and_keeps_it(model):
    saved = model()
    saved.save()
    key = saved.pk
    saved.save()
    assert is_key(key) and saved.pk == saved.id == key
    assert list(model.objects.values_list("pk", flat=True)) == [key]


def test_unsaved_objects_differ():
    assert Topic() != Topic()
    # Only a key from Python is there before the row.
    assert (Topic().pk is not None) == (KEY == "python")


def test_full_clean_reads_no_more_than_one_key():
    with CaptureQueriesContext(connection) as queries:
        Topic(name="new").full_clean()
    assert len(queries) == (1 if KEY == "python" else 0)


def test_full_clean_finds_a_bad_or_taken_key():
    for key in ("foo", Topic.objects.create().pk):
        with pytest.raises(ValidationError) as error:
            Topic(pk=key, name="new").full_clean()
        assert error.value.message_dict.keys() == {"id"}


def test_a_given_key_is_kept():
    key = unused_key()
    Topic(pk=key).save()
    assert Topic.objects.get().pk == key


def test_a_new_object_with_a_taken_key():
    """Django updates the row if the key has no default, and otherwise refuses."""
    key = Topic.objects.create(name="old").pk
    outcome = nullcontext() if KEY == "bigint" else pytest.raises(IntegrityError)
    with outcome, transaction.atomic():
        Topic(pk=key, name="new").save()
    Topic(pk=key, name="forced").save(force_update=True)
    assert Topic.objects.get().name == "forced"


def test_a_derived_row_for_a_stored_one():
    """The parent's key is taken, and only a raw save leaves the parent alone."""
    team = Team.objects.create(name="a")
    outcome = nullcontext() if KEY == "bigint" else pytest.raises(IntegrityError)
    with outcome, transaction.atomic():
        League(team_ptr=team, name="a").save()
    League(team_ptr=team).save_base(raw=True)
    assert League.objects.get(name="a").pk == Team.objects.get().pk == team.pk


def test_a_given_key_in_a_derived_model():
    """There, pk is the link to the parent, and Django overwrites it with an id."""
    key, other = unused_key(), unused_key()
    assert League.objects.create(id=key, name="a").pk == key
    assert (League.objects.create(pk=other, name="b").pk == other) == (KEY != "python")


def test_copying_a_row():
    topic = Topic.objects.create()
    first = topic.pk
    topic.pk = None
    topic.save()
    assert list(Topic.objects.order_by("pk").in_bulk()) == [first, topic.pk]


def test_saving_again_after_a_delete():
    topic = Topic.objects.create()
    first = topic.pk
    topic.delete()
    assert topic.pk is None
    topic.save()
    assert Topic.objects.get().pk == topic.pk != first


@pytest.mark.parametrize("model", [Topic, Token])
def test_bulk_create_returns_keys(model):
    given = unused_key()
    made = model.objects.bulk_create([model(), model(pk=given), model()])
    assert made[1].pk == given and all(is_key(each.pk) for each in made)
    assert set(model.objects.all()) == set(made) and len(set(made)) == 3


def test_bulk_create_with_conflicts():
    Team.objects.create(name="a")
    Team.objects.bulk_create([Team(name="a"), Team(name="b")], ignore_conflicts=True)
    stored = Team.objects.get(name="b")
    [upserted] = Team.objects.bulk_create(
        [Team(name="b")],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["owner"],
    )
    assert Team.objects.count() == 2 and Team.objects.get(name="b") == stored
    # Django does not read back a key that it has sent.
    assert (upserted.pk == stored.pk) == (KEY != "python")


def test_get_or_create_and_update_or_create():
    topic, created = Topic.objects.get_or_create(name="a")
    assert created and Topic.objects.get_or_create(name="a") == (topic, False)
    changed = Topic.objects.update_or_create(pk=topic.pk, defaults={"name": "b"})
    assert changed == (topic, False)


def test_keys_sort_in_the_order_of_creation():
    topics = [Topic.objects.create() for _ in range(50)]
    assert list(Topic.objects.order_by("pk")) == topics
    assert (
        list(Topic.objects.filter(pk__gt=topics[47].pk).order_by("pk")) == topics[48:]
    )
    assert Topic.objects.aggregate(last=Max("pk")) == {"last": topics[-1].pk}


def test_a_key_cannot_be_set_to_null():
    Topic.objects.create()
    with pytest.raises(IntegrityError), transaction.atomic():
        Topic.objects.update(id=None)
