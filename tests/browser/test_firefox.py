"""The main paths in a second engine."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from tests.support.browser import SMALLEST_TEXT, on_disk_too
from tests.support.cli import REPOSITORY

INSTALLED = REPOSITORY / ".venv" / "firefox" / "bin"
FIREFOX = shutil.which("firefox", path=INSTALLED / "FirefoxApp") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver", path=INSTALLED) or shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="no Firefox with geckodriver")


class Firefox(webdriver.Firefox):
    def one(self, selector):
        return self.find_element("css selector", selector)

    def shows(self, selector, words):
        script = "return document.querySelector(arguments[0])?.textContent"
        WebDriverWait(self, 15, 0.05).until(lambda _: words in (self.execute_script(script, selector) or ""), words)


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = FIREFOX
    with Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.implicitly_wait(15)
        driver.set_window_size(1440, 900)
        yield driver


@on_disk_too
def test_the_walk_by_mouse_and_keys_with_reload_and_back(firefox, base):
    firefox.get(f"{base}sample/files/Oven.h.html")
    firefox.one(".walk-toggle").click()
    firefox.one('.step[aria-label^="Sensor.h"]').send_keys(Keys.RIGHT)
    firefox.shows(".walk-column + .walk-column .step:focus", "units.h")
    ActionChains(firefox).send_keys(Keys.DOWN, Keys.ENTER).perform()
    firefox.shows(".walk-chain", "Oven.h → line 6 → Sensor.h → line 10 → raw_io.h")
    firefox.refresh()
    firefox.shows(".walk-foot", "Sensor.h:10")
    firefox.back()
    firefox.shows(".walk-foot", "Oven.h:6")


def test_a_fold_and_an_arrow(firefox, base):
    firefox.get(f"{base}large/files/base.h.html#included-by")
    assert firefox.execute_script("return scrollY") == 0
    firefox.one("#included-by .im-fold rect").click()
    firefox.shows(".narrowed", "71 of 212 rows")
    firefox.execute_script("document.querySelector('#included-by .im-root').focus()")
    ActionChains(firefox).send_keys(Keys.UP, Keys.ENTER).perform()
    firefox.shows(".im-note", " includes ")


@on_disk_too
def test_search_and_why(firefox, base):
    firefox.get(f"{base}sample/index.html")
    firefox.one(".search input").send_keys("#include <kiln/Oevn.h>", Keys.ENTER)
    firefox.shows("h1", "Oven.h")
    firefox.one(".why input").send_keys("raw_io.h:3:1", Keys.ENTER)
    firefox.shows(".answer li", "Oven.h → line 6 → Sensor.h → line 10 → raw_io.h")


def test_a_table_keeps_its_filter_and_order(firefox, base):
    firefox.get(f"{base}large/files.html#filter=socket&sort=-1")
    firefox.shows("tbody tr", "Kind69Socket.h")
    assert firefox.one("th[aria-sort=descending]").text.startswith("File")


def test_text_stays_readable_in_a_narrow_window_and_in_full_screen(firefox, base):
    firefox.set_window_size(500, 800)
    firefox.get(f"{base}armnn/files/ResizeLayer.cpp.html")
    firefox.shows(".includemap-walk", "ResizeLayer.hpp")
    assert firefox.execute_script(f"return ({SMALLEST_TEXT})()") >= 11
    firefox.one(".im-expand").click()
    firefox.one("dialog[open]")
    assert firefox.execute_script(f"return ({SMALLEST_TEXT})()") >= 11
    firefox.set_window_size(1440, 900)
