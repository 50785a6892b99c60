import pytest

from tests.browser.ui import web_ui


@pytest.fixture
def ui(host):
    with web_ui(host) as ui:
        ui.visit(width=1280, height=800)
        yield ui
        assert ui.page.evaluate("window.hacked") is None
    assert not ui.errors
