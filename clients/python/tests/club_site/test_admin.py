import pytest
from club.keys import unused_key
from club.models import Player, Team, User
from django.contrib.admin.models import LogEntry
from django.test import Client

TEAMS = "/admin/club/team/"
NOTES = "club-note-content_type-object_id"


@pytest.fixture
def client():
    client = Client()
    client.force_login(User.objects.create_superuser("boss"))
    return client


def team_form(name, players):
    """What a browser sends, with one note.  A player is a key or "", and a name."""
    data = {
        "name": name,
        "player_set-TOTAL_FORMS": len(players),
        "player_set-INITIAL_FORMS": sum(key != "" for key, _ in players),
        f"{NOTES}-TOTAL_FORMS": 1,
        f"{NOTES}-INITIAL_FORMS": 0,
        f"{NOTES}-0-text": "hello",
    }
    for number, (key, player) in enumerate(players):
        data |= {f"player_set-{number}-id": key, f"player_set-{number}-name": player}
    return data


def listed(client, url, **query):
    return list(client.get(url, query).context["cl"].result_list)


def test_adding_with_inlines(client):
    assert client.get(f"{TEAMS}add/").status_code == 200
    response = client.post(f"{TEAMS}add/", team_form("a", [("", "ann"), ("", "bob")]))
    assert response.status_code == 302
    team = Team.objects.get()
    assert team.player_set.count() == 2 and team.notes.get().text == "hello"
    assert LogEntry.objects.get(user__username="boss").get_edited_object() == team


def test_changing_and_saving_as_new(client):
    team = Team.objects.create(name="a")
    player = team.player_set.create(name="ann")
    url = f"{TEAMS}{team.pk}/change/"
    assert f'name="player_set-0-id" value="{player.pk}"' in client.get(url).text
    client.post(url, team_form("b", [(player.pk, "amy")]))
    client.post(url, {**team_form("c", [(player.pk, "bob")]), "_saveasnew": "1"})
    stored = Player.objects.values_list("team__name", "name")
    assert sorted(stored) == [("b", "amy"), ("c", "bob")]
    assert client.get(f"{TEAMS}{team.pk}/history/").status_code == 200


def test_editing_and_deleting_in_the_list(client):
    team = Team.objects.create(name="a")
    rows = {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 1, "form-0-id": team.pk}
    client.post(TEAMS, {**rows, "form-0-name": "b", "_save": "1"})
    assert Team.objects.get().name == "b"
    action = {"action": "delete_selected", "_selected_action": team.pk, "post": "yes"}
    client.post(TEAMS, action)
    assert not Team.objects.exists()


def test_search(client):
    foo, bar = Team.objects.create(name="foo"), Team.objects.create(name="bar")
    player = bar.player_set.create()
    assert listed(client, TEAMS, q="foo") == [foo]
    assert listed(client, TEAMS, q=bar.pk) == [bar]
    for term in (unused_key(), "A2kXZ3W14Yc8PI20"):
        assert listed(client, TEAMS, q=term) == []
    for term, expected in [(player.pk, [player]), (bar.pk, [player]), ("foo", [])]:
        assert listed(client, "/admin/club/player/", q=term) == expected


def test_filter_and_autocomplete(client):
    team = Team.objects.create(name="foo")
    player = team.player_set.create()
    Team.objects.create(name="bar").player_set.create()
    assert listed(client, "/admin/club/player/", team__id__exact=team.pk) == [player]
    field = {"app_label": "club", "model_name": "player", "field_name": "team"}
    found = client.get("/admin/autocomplete/", {**field, "term": "foo"}).json()
    assert [result["id"] for result in found["results"]] == [str(team.pk)]


def test_a_bad_key_in_a_url_redirects(client):
    Team.objects.bulk_create([Team(name="a"), Team(name="b")])  # or there is no filter
    for url in (f"{TEAMS}foo/change/", "/admin/club/player/?team__id__exact=foo"):
        assert client.get(url).status_code == 302


def test_adding_a_user(client):
    form = {"username": "ann", "password1": "secret", "password2": "secret"}
    response = client.post("/admin/club/user/add/", form)
    assert str(User.objects.get(username="ann").pk) in response.url
    assert client.get(response.url).status_code == 200
