from tests.workflow.fixtures import engine, location, new_location, team, template

__all__ = ["engine", "location", "new_location", "team", "template"]
