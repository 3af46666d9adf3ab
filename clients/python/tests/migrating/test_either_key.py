"""The first release's objects, when the keys change between two of its statements."""

import pytest
from django.core.exceptions import FieldError, ImproperlyConfigured, ValidationError
from django.core.management import call_command
from django.db import IntegrityError, models
from django.forms import modelform_factory
from django.test import Client
from steps import sql

import pgmuid
from pgmuid.migrating.django import EitherKeyField, steady_keys

UNKNOWN_KEYS = ["999", "9" * 19, pgmuid.generate()]


def write_post(blog, name):
    user = blog.User.objects.create_superuser(name)
    post = blog.Post.objects.create(author=user, title=name)
    post.readers.add(user)
    post.notes.create(text=name)
    return user, post


def use_objects(blog, user, post):
    posts = blog.Post.objects
    user.save()
    post.save()
    post.full_clean()
    post.refresh_from_db()
    assert posts.get(author=user) == post
    assert posts.in_bulk([post.pk, *UNKNOWN_KEYS]) == {post.pk: post}
    assert posts.exclude(id__in=UNKNOWN_KEYS).count() == posts.count()
    assert list(posts.filter(author=user).iterator()) == [post]

    models.prefetch_related_objects([post], "author", "readers", "notes")
    assert (post.author, list(post.readers.all())) == (user, [user])
    (note,) = post.notes.all()
    assert note.subject == post
    assert blog.Note.objects.get(post__title=post.title) == note
    assert posts.get(notes__text=note.text) == post
    assert post not in posts.exclude(notes__text=note.text)
    assert blog.Note.objects.prefetch_related("subject").get(id=note.id).subject == post

    form_class = modelform_factory(blog.Post, fields=["author", "readers"])
    extra = form_class({"author": user.pk, "readers": [user.pk]}).save()
    extra.readers.add(user)
    (bulk,) = posts.bulk_create([blog.Post(author=user)])
    posts.bulk_update([extra, bulk], ["author"])
    blog.Note.objects.create(subject=bulk)
    assert user.read_posts.count() == 2
    assert posts.filter(id__in=[extra.pk, bulk.pk]).delete()[1] == {
        "blog.Post": 2,
        "blog.Note": 1,
        "blog.Post_readers": 1,
    }


def test_keys_change_in_the_midst_of_a_request(site, blog):
    site.muid_migrate("prepare")
    for step in ("switch", "revert", "plain switch"):
        with steady_keys():
            user, post = write_post(blog, step)
            key = post.pk
            browser = Client(SERVER_NAME="127.0.0.1")
            browser.force_login(user)
            site.muid_migrate(step)
            if step != "plain switch":
                use_objects(blog, user, post)
            post.notes.create(text="late")
            assert post.pk == key

        found = blog.Post.objects.get(pk=key)
        assert pgmuid.is_valid(found.pk) == (step != "revert")
        assert found.notes.get(text="late").delete()
        use_objects(blog, found.author, found)
        assert browser.get(f"/posts/{key}/").json() == {"id": found.pk}
        assert browser.get(f"/admin/blog/post/{key}/change/").status_code == 200
        for unknown in (*UNKNOWN_KEYS, "nonsense"):
            assert browser.get(f"/posts/{unknown}/").status_code == 404


def test_fixtures_and_bad_keys(blog, tmp_path):
    call_command("makemigrations", "--check", "--dry-run")
    fixture = tmp_path / "users.json"
    fixture.write_text('[{"model": "blog.user", "pk": 7, "fields": {}}]')
    call_command("loaddata", fixture)
    user, post = write_post(blog, "next")
    assert user.pk == "8"
    assert sql("SELECT author_id FROM blog_post") == [(8,)]
    use_objects(blog, user, post)

    # These are the errors of the integer key, which the site's code may catch.
    for name in ("pk", "author"):
        with pytest.raises(ValueError, match="neither a muid nor"):
            blog.Post.objects.filter(**{name: "1'--"})
    with pytest.raises(ValidationError, match="neither a muid nor"):
        blog.Post._meta.pk.to_python("1'--")
    with pytest.raises(IntegrityError):
        blog.Post.objects.create(author_id=999)
    with pytest.raises(ImproperlyConfigured, match="that the database makes"):
        EitherKeyField(models.UUIDField(primary_key=True))


def test_django_filter(site, blog):
    from django_filters import FilterSet, rest_framework

    def filtered(base, model, query):
        fields = {"id": ["exact", "in"]} if model is blog.Post else ["object_id"]
        meta = type("Meta", (), {"model": model, "fields": fields})
        filter_set = type("Filters", (base,), {"Meta": meta})(query)
        return list(filter_set.qs) if filter_set.is_valid() else None

    write_post(blog, "other")
    old_key = write_post(blog, "wanted")[1].pk
    for step in ("prepare", "switch"):
        site.muid_migrate(step)
        post = blog.Post.objects.get(title="wanted")
        for base in (FilterSet, rest_framework.FilterSet):
            assert filtered(base, blog.Post, {"id": old_key}) == [post]
            assert filtered(base, blog.Post, {"id__in": f"{post.pk},999"}) == [post]
            assert filtered(base, blog.Post, {"id__in": "1,nonsense"}) is None
            notes = filtered(base, blog.Note, {"object_id": post.pk})
            assert notes == [post.notes.get()]
            assert filtered(base, blog.Note, {"object_id": "nonsense"}) is None


def test_an_object_id_is_found_by_a_bare_key(site, blog):
    def texts(**lookup):
        return sorted(blog.Note.objects.filter(**lookup).values_list("text", flat=True))

    from django.contrib.auth.models import Group

    user, post = write_post(blog, "post")
    blog.Note.objects.create(subject=user, text="user")
    group = Group.objects.create()
    note = blog.Note.objects.create(subject=group, text="group")
    of_post = {"content_type": post.notes.get().content_type}
    assert (user.pk, post.pk, group.pk) == ("1", "1", 1)

    muid = None
    for step in ("prepare", "switch", "revert"):
        site.muid_migrate(step)
        if step == "switch":
            muid = str(blog.Post.objects.get().pk)
        assert texts(object_id=1) == ["group", "post", "user"]
        assert texts(**of_post, object_id__in=["1", 2]) == ["post"]
        assert texts(object_id__in=UNKNOWN_KEYS) == texts(object_id__in=[]) == []
        assert blog.Note.objects.exclude(object_id=UNKNOWN_KEYS[-1]).count() == 3
        if muid:
            assert texts(object_id=muid) == ["post"]

        notes = blog.Note.objects.filter(text="post")
        with pytest.raises(FieldError, match=r"update\(object_id=target.pk\)"):
            notes.update(object_id=1)
        assert notes.update(object_id=post.pk) == 1
        assert notes.get().subject.title == "post"
        note.save(update_fields=["object_id"])
        same = {"content_type": note.content_type, "object_id": group.pk}
        assert blog.Note.objects.filter(text="group").update(**same) == 1
