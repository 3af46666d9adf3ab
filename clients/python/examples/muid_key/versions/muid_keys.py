# versions/muid_keys.py
from pgmuid.migrating.alembic import adopt_muid_key, restore_old_key

revision = "muid_keys"
down_revision = "tables"


def upgrade():
    adopt_muid_key("customers")


def downgrade():
    restore_old_key("customers")
