"""A client that looks for plain ids in all that the site sends."""

import re
from base64 import b64decode
from urllib.parse import unquote

from rest_framework.test import APIClient
from store.models import Article, Customer, Order


class Watchful(APIClient):
    """Fails if a response, or a cursor in it, holds a key or a plain id."""

    def request(self, **request):
        response = super().request(**request)
        seen = f"{response.headers}{response.content.decode()}"
        for cursor in re.findall(r"cursor=([\w%]+)", seen):
            seen += b64decode(unquote(cursor)).decode()
        seen = re.sub(r"\bart_\w{16}", "", seen)
        ids = [
            row.pk
            for model in (Article, Customer, Order)
            for row in model.objects.all()
        ]
        assert [word for word in [*ids, "11" * 32] if word in seen] == []
        return response
