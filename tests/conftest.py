import pytest
from harness import connect


@pytest.fixture
def db():
    connection = connect()
    yield connection
    connection.close()
