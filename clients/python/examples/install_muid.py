# versions/install_muid.py
from alembic import op

revision = "install_muid"
down_revision = None


def upgrade():
    op.execute("CREATE EXTENSION IF NOT EXISTS muid")


def downgrade():
    op.execute("DROP EXTENSION muid")
