"""Keeps users logged in whose sessions began before their keys became muids."""

from typing import Any

from django.contrib import auth
from django.utils.deprecation import MiddlewareMixin

from ...django import MuidField
from .._keys import is_muid


class OldSessionMiddleware(MiddlewareMixin):
    """Goes between SessionMiddleware and AuthenticationMiddleware."""

    def process_request(self, request: Any) -> None:
        users: Any = auth.get_user_model()
        key_field = users._meta.pk
        session = request.session
        if not isinstance(key_field, MuidField) or session.session_key is None:
            return

        # Looking must not add "Vary: Cookie" to a page that ignores the session.
        was_accessed = session.accessed
        key = session.get(auth.SESSION_KEY)
        session.accessed = was_accessed
        if key is None or is_muid(key):
            return

        owners = users._base_manager.filter(**{f"{key_field.name}_old": key})
        muid = owners.values_list("pk", flat=True).first()
        if muid is None:
            session.flush()
        else:
            session[auth.SESSION_KEY] = muid
