import pytest
from club.keys import KEY
from club.models import Badge, League, Note, Player, Team, Topic, User, Vote
from django.contrib.auth.models import Group
from django.db import IntegrityError, connection, transaction
from django.db.models import Count


def test_a_parent_that_is_saved_after_it_is_assigned():
    owner = User(username="ann")
    team = Team(owner=owner)
    badge = Badge(team=team)
    for each in (owner, team, badge):
        each.save()
    assert Team.objects.get().owner == owner
    assert Badge.objects.get().pk == team.pk


def test_bulk_create_of_parents_and_then_children():
    owners = [User(username=name) for name in "abc"]
    teams = [Team(name=owner.username, owner=owner) for owner in owners]
    User.objects.bulk_create(owners)
    Team.objects.bulk_create(teams)
    stored = Team.objects.values_list("name", "owner__username")
    assert sorted(stored) == [("a", "a"), ("b", "b"), ("c", "c")]


def test_an_unsaved_parent_is_refused():
    # If the parent has a key already, only the database can tell.
    refusal = IntegrityError if KEY == "python" else ValueError
    with pytest.raises(refusal), transaction.atomic():
        Team(owner=User(username="ann")).save()
        connection.check_constraints()


def test_bulk_update_of_a_foreign_key():
    owner = User.objects.create(username="ann")
    teams = [Team.objects.create(name="a"), Team.objects.create(name="b", owner=owner)]
    teams[0].owner, teams[1].owner = owner, None
    Team.objects.bulk_update(teams, ["owner"])
    assert dict(Team.objects.values_list("name", "owner")) == {"a": owner.pk, "b": None}


def test_joins_and_deletes():
    team = Team.objects.create(owner=User.objects.create(username="ann"))
    player = team.player_set.create()
    assert Player.objects.select_related("team__owner").get().team.owner == team.owner
    assert Team.objects.annotate(size=Count("player")).get(player=player).size == 1
    team.owner.delete()
    assert Team.objects.get().owner is None
    assert Team.objects.get().delete()[1] == {"club.Player": 1, "club.Team": 1}


def test_many_to_many():
    team = Team.objects.create()
    first, second, third = Topic.objects.bulk_create(Topic() for _ in range(3))
    team.topics.add(first, second.pk, first)
    team.topics.set([second, third])
    team.topics.remove(third.pk)
    assert list(Team.objects.prefetch_related("topics").get().topics.all()) == [second]
    assert second.team_set.get() == team


def test_inheritance():
    league = League(name="a", level=2)
    player = Player(team=league)
    league.save()
    player.save()
    assert Player.objects.get().team.league.level == 2


@pytest.mark.parametrize("model, name", [(Note, "note"), (Vote, "vote")])
def test_generic_relations(model, name):
    team = Team.objects.create(name="a")
    Team.objects.create(name="b")
    link = model.objects.create(target=team)
    assert model.objects.get().target == team
    assert model.objects.prefetch_related("target").get().target == team
    assert model.objects.get(team__name="a") == link
    found = Team.objects.prefetch_related(f"{name}s").get(**{f"{name}s__pk": link.pk})
    assert found == team and list(getattr(found, f"{name}s").all()) == [link]
    team.delete()
    assert not model.objects.exists()


def test_a_generic_relation_that_also_holds_integer_keys():
    group, team = Group.objects.create(), Team.objects.create(name="a")
    for target in (group, team):
        Note.objects.create(target=target, text="hello")
    assert Team.objects.get(notes__text="hello") == team
    notes = Note.objects.prefetch_related("target").order_by("pk")
    assert [note.target for note in notes] == [group, team]
