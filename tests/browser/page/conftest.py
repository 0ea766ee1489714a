"""These tests need the built page, so .ci/web runs them and ./run test does not."""

import pytest
from web_page import Visitor, site_and_browser


@pytest.fixture(scope="session")
def served():
    with site_and_browser() as both:
        yield both


@pytest.fixture
def site(served):
    served[0].requests.clear()
    return served[0]


@pytest.fixture
def user(site, served, tmp_path):
    visitor = Visitor(site, served[1], tmp_path)
    yield visitor
    visitor.page.close()
    assert not visitor.faults
    assert all(url.removeprefix("blob:").startswith(site.url) for url in visitor.requests)
