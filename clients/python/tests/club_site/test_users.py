from club.models import User
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, Permission
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.test import Client
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode


def test_a_session_finds_its_user():
    user = User.objects.create_user("ann", password="secret")
    client = Client()
    assert client.login(username="ann", password="secret")
    assert get_user(client) == user


def test_permissions():
    user = User.objects.create_user("ann")
    group = Group.objects.create(name="coaches")
    group.permissions.add(Permission.objects.get(codename="add_team"))
    user.groups.add(group)
    assert user.get_all_permissions() == {"club.add_team"}


def test_a_link_to_reset_a_password():
    user = User.objects.create_user("ann")
    token = default_token_generator.make_token(user)
    find = PasswordResetConfirmView().get_user
    found = find(urlsafe_base64_encode(force_bytes(user.pk)))
    assert found == user and default_token_generator.check_token(found, token)
    assert find(urlsafe_base64_encode(b"foo")) is None
