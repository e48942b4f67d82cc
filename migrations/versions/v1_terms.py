"""Create the terms table."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "terms",
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("lang", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sources", sa.Integer, nullable=False),
        sa.Column("edges", sa.Integer, nullable=False),
        sa.Column("spellings", sa.Text),
    )
    op.create_index("terms_by_name", "terms", ["lang", "name"], unique=True)
