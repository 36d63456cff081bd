from tests.cli.conftest import engine, in_team, location, new_location, run, team, template

__all__ = ["engine", "in_team", "location", "new_location", "run", "team", "template"]
