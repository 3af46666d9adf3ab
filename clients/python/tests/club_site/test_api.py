import io
import json

import pytest
from club.keys import KEY, is_key, unused_key
from club.models import Player, Team, Topic
from django.core.management import call_command
from rest_framework.test import APIClient

import pgmuid

ID_PATTERN = "^[0-9A-Za-z]{16}$"


@pytest.fixture
def api():
    client = APIClient()
    client.default_format = "json"
    return client


def test_create_and_read(api):
    topic = Topic.objects.create()
    made = api.post("/api/teams/", {"name": "a", "topics": [topic.pk]}).json()
    assert is_key(made["id"]) and made["topics"] == [topic.pk]
    assert api.get(f"/api/teams/{made['id']}/").json() == made


def test_a_request_cannot_change_the_key(api):
    player = Team.objects.create().player_set.create()
    api.patch(f"/api/players/{player.pk}/", {"id": unused_key(), "name": "ann"})
    assert list(Player.objects.values_list("pk", "name")) == [(player.pk, "ann")]


@pytest.mark.parametrize("key", ["foo", "A2kXZ3W14Yc8PI20", 123, ["x"]])
def test_bad_keys(api, key):
    assert api.get(f"/api/teams/{key}/").status_code == 404
    response = api.post("/api/players/", {"name": "ann", "team": key})
    assert response.status_code == 400 and response.json().keys() == {"team"}


def test_other_muid_columns(api):
    event = pgmuid.generate()
    made = api.post("/api/tickets/", {"event": event, "previous": None}).json()
    assert pgmuid.is_valid(made["code"])
    assert (made["event"], made["previous"]) == (event, None)
    for bad, cause in [
        (123, "not int"),
        (f"{event} ", "whitespace"),
        ("foo", "length"),
    ]:
        assert cause in api.post("/api/tickets/", {"event": bad}).json()["event"][0]


def test_openapi():
    output = io.StringIO()
    options = {"fail_on_warn": True, "validate": True, "format": "openapi-json"}
    call_command("spectacular", stdout=output, **options)
    document = json.loads(output.getvalue())
    team, ticket = (
        document["components"]["schemas"][name]["properties"]
        for name in ("Team", "Ticket")
    )
    [in_path] = document["paths"]["/api/teams/{id}/"]["get"]["parameters"]
    [in_query] = document["paths"]["/api/teams/"]["get"]["parameters"]
    parameters = in_path["schema"], in_query["schema"]
    expected = ("integer", None) if KEY == "bigint" else ("string", ID_PATTERN)
    for key in (team["id"], team["owner"], team["topics"]["items"], *parameters):
        assert (key["type"], key.get("pattern")) == expected
    assert team["id"]["readOnly"] and ticket["previous"]["nullable"]
    assert ticket["event"]["pattern"] == ID_PATTERN
