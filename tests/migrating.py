"""Migrating an empty file takes 0.2 s, so each process does it once, and then repeats the result's SQL."""

from storage import migrations

_migrate = migrations.upgrade
_statements = []


def upgrade(connection):
    """A server, and a file that holds anything, are always migrated."""
    run = connection.exec_driver_sql
    if connection.dialect.name != "sqlite" or run("SELECT count(*) FROM sqlite_master").scalar():
        _migrate(connection)
    elif _statements:
        for statement in _statements:
            run(*statement)
    else:
        _migrate(connection)
        made = run("SELECT type, name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid")
        found = []
        for kind, name, sql in made.all():
            found.append((sql,))
            for row in run(f'SELECT * FROM "{name}"').all() if kind == "table" else ():
                found.append((f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(row))})', tuple(row)))
        _statements[:] = found
