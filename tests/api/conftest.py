from tests.workflow.fixtures import location, new_location, team, template

__all__ = ["location", "new_location", "team", "template"]
