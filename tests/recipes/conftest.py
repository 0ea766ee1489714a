import pytest
from recipe_project import Project


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.db.close()
