"""The second release's migration, on databases that muid-migrate has not switched."""

from steps import manage, schema, sql

WRITE = """
from blog.models import *
post = Post.objects.create(author=User.objects.create())
post.readers.add(post.author)
assert post.notes.create().subject == Post.objects.get(readers=post.author)
print(len(post.pk), post.id_old)
"""


def write(release, **environment):
    return manage(release, "shell", "-v", "0", "-c", WRITE, **environment).strip()


def test_empty_tables_go_forth_and_back_but_rows_are_refused(site):
    manage(site.first, "migrate")
    original = schema()
    manage(site.second, "migrate")
    manage(site.second, "makemigrations", "--check", "--dry-run")
    assert write(site.second) == "16 None"

    refusal = manage(site.second, "migrate", "blog", "0002", succeeds=False)
    assert "cannot go back to its old type" in refusal
    sql("TRUNCATE blog_user, blog_note CASCADE")
    manage(site.second, "migrate", "blog", "0002")
    assert schema() == original

    sql("""INSERT INTO blog_user VALUES (1, '', NULL, false, '', '', '', '', false,
           false, now())""")
    assert "muid-migrate switch" in manage(site.second, "migrate", succeeds=False)
    assert schema() == original


def test_sqlite(site, tmp_path):
    sqlite = {"SITE_ENGINE": "sqlite3", "PGDATABASE": str(tmp_path / "empty")}
    manage(site.second, "migrate", **sqlite)
    assert write(site.second, **sqlite) == "16 None"

    sqlite["PGDATABASE"] = str(tmp_path / "used")
    manage(site.first, "migrate", **sqlite)
    manage(site.first, "shell", "-c", WRITE.replace("post.id_old", ""), **sqlite)
    assert "has rows" in manage(site.second, "migrate", succeeds=False, **sqlite)
