import pytest
from club.keys import is_key
from club.models import League, Note, Player, Team, Token, Topic, User
from django.core.management import call_command
from model_bakery import baker

MODELS = [Note, Player, League, Team, Token, Topic, User]


def dump(path, **options):
    call_command("dumpdata", "club", output=str(path), verbosity=0, **options)
    for model in MODELS:
        model.objects.all().delete()


@pytest.mark.parametrize("format", ["json", "xml"])
def test_a_dump_loads_twice(tmp_path, format):
    team = League.objects.create(owner=User.objects.create(username="ann"))
    topic = team.topics.create()
    team.player_set.create()
    Note.objects.create(target=team)
    Token.objects.create()
    before = [list(model.objects.values_list("pk")) for model in MODELS]
    dump(path := tmp_path / f"club.{format}", format=format)
    for _ in range(2):
        call_command("loaddata", path, verbosity=0)
    assert [list(model.objects.values_list("pk")) for model in MODELS] == before
    assert Note.objects.get().target.topics.get() == topic


def test_natural_keys(tmp_path):
    Team.objects.create(owner=User.objects.create(username="ann"))
    path = tmp_path / "club.json"
    dump(path, use_natural_primary_keys=True, use_natural_foreign_keys=True)
    for _ in range(2):
        call_command("loaddata", path, verbosity=0)
    assert Team.objects.get().owner == User.objects.get(username="ann")


def test_rows_without_keys(tmp_path):
    path = tmp_path / "club.json"
    path.write_text("""[{"model": "club.topic", "fields": {"name": "a"}},
                        {"model": "club.topic", "pk": null, "fields": {"name": "b"}},
                        {"model": "club.token", "fields": {}}]""")
    call_command("loaddata", path, verbosity=0)
    keys = [row.pk for row in (*Topic.objects.all(), Token.objects.get())]
    assert len(keys) == 3 and all(map(is_key, keys))


def test_model_bakery():
    player = baker.make(Player)
    assert is_key(player.pk) and Player.objects.get().team == player.team
    topics = baker.make(Topic, _quantity=3, _bulk_create=True)
    assert set(topics) == set(Topic.objects.all())
    assert baker.prepare(Topic) != baker.prepare(Topic)
