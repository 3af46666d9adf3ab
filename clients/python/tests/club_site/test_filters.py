import django_filters
import pytest
from club.keys import unused_key
from club.models import Topic
from rest_framework.test import APIClient


@pytest.mark.parametrize("package", [django_filters, django_filters.rest_framework])
def test_a_filter_set_takes_the_key(package):
    class Topics(package.FilterSet):
        class Meta:
            model = Topic
            fields = {"id": ["exact", "in", "gt", "isnull"]}

    first, second, third = (Topic.objects.create() for _ in range(3))
    for query, expected in [
        ({"id": second.pk}, {second}),
        ({"id": unused_key()}, set()),
        ({"id": ""}, {first, second, third}),
        ({"id__in": f"{first.pk},{third.pk}"}, {first, third}),
        ({"id__gt": second.pk}, {third}),
        ({"id__isnull": True}, set()),
    ]:
        assert set(Topics(query).qs) == expected
    assert Topics({"id": "foo", "id__in": "foo"}).errors.keys() == {"id", "id__in"}


def test_a_bad_key_in_a_query_string():
    assert APIClient().get("/api/teams/?id=foo").status_code == 400
