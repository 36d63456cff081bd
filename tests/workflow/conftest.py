import pytest

from tests.workflow.fixtures import location, new_location, server_template, team, template

__all__ = ["location", "new_location", "server_template", "team", "template"]


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request):
    return request.param
