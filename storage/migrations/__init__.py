"""Alembic migrations. Importing this is slow, so it happens only when a workspace needs it."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from storage import guards


def configuration() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(connection: sa.Connection) -> None:
    """Runs inside the caller's transaction, so it happens wholly or not at all."""
    config = configuration()
    config.attributes["connection"] = connection
    guards.remove(connection)
    command.upgrade(config, "head")
    guards.install(connection)
