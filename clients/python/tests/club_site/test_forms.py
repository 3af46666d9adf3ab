from club.keys import is_key, unused_key
from club.models import Player, Team, Topic
from django.forms import inlineformset_factory, modelform_factory, modelformset_factory

TeamForm = modelform_factory(Team, fields="__all__")


def management(prefix, total, initial):
    return {f"{prefix}-TOTAL_FORMS": total, f"{prefix}-INITIAL_FORMS": initial}


def test_a_form_neither_shows_nor_takes_the_key():
    assert list(TeamForm().fields) == ["name", "owner", "topics"]
    topic = Topic.objects.create()
    team = TeamForm({"name": "a", "topics": [topic.pk]}).save()
    TeamForm({"id": unused_key(), "name": "b"}, instance=Team.objects.get()).save()
    assert is_key(team.pk) and Team.objects.get(name="b") == team
    assert Team.objects.count() == 1


def test_bad_choices_are_errors_of_their_fields():
    for key in ("foo", unused_key()):
        form = TeamForm({"name": "a", "owner": key, "topics": [key]})
        assert form.errors.keys() == {"owner", "topics"}


def test_a_formset_changes_deletes_and_adds():
    kept, dropped = Topic.objects.create(), Topic.objects.create()
    formset_class = modelformset_factory(Topic, fields=["name"], can_delete=True)
    assert f'value="{kept.pk}"' in str(formset_class())
    formset = formset_class(
        {
            **management("form", total=5, initial=2),
            "form-0-id": kept.pk,
            "form-0-name": "changed",
            "form-1-id": dropped.pk,
            "form-1-DELETE": "on",
            "form-2-name": "one",
            "form-3-name": "two",
        }
    )
    formset.save()
    names = Topic.objects.order_by("pk").values_list("name", flat=True)
    assert list(names) == ["changed", "one", "two"]


def test_an_inline_formset_of_an_unsaved_parent():
    formset_class = inlineformset_factory(Team, Player, fields=["name"])
    assert " value=" not in str(formset_class(instance=Team()).forms[0])
    team = Team()
    data = {
        **management("player_set", total=2, initial=0),
        "player_set-0-name": "ann",
        "player_set-1-name": "bob",
    }
    formset = formset_class(data, instance=team)
    assert formset.is_valid()
    team.save()
    formset.save()
    assert team.player_set.count() == 2
