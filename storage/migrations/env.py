"""Alembic runs this file; `upgrade` hands it the connection."""

from alembic import context

from storage.portal.tables import metadata as of_portal
from storage.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=[metadata, of_portal])
context.run_migrations()
