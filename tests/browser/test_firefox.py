"""The main paths in a second engine."""

import base64
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from tests.support.browser import SMALLEST_TEXT, on_disk_too
from tests.support.cli import REPOSITORY
from tests.support.pdf import needs_pdftotext, words_in

INSTALLED = REPOSITORY / ".venv" / "firefox" / "bin"
FIREFOX = shutil.which("firefox", path=INSTALLED / "FirefoxApp") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver", path=INSTALLED) or shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="no Firefox with geckodriver")


class Firefox(webdriver.Firefox):
    def one(self, selector):
        return self.find_element("css selector", selector)

    def until(self, condition):
        WebDriverWait(self, 15, 0.05).until(lambda _: self.execute_script(f"return {condition}"), condition)

    def shows(self, selector, words):
        script = "return document.querySelector(arguments[0])?.textContent"
        WebDriverWait(self, 15, 0.05).until(lambda _: words in (self.execute_script(script, selector) or ""), words)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = FIREFOX
    options.set_preference("browser.download.folderList", 2)  # the folder named next
    options.set_preference("browser.download.dir", str(downloads))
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


@on_disk_too
def test_back_leaves_full_screen_and_then_the_page(firefox, base):
    firefox.get(f"{base}sample/index.html")
    firefox.get(f"{base}sample/files/Oven.h.html")
    firefox.one(".im-expand").click()
    firefox.one("dialog[open]")
    firefox.back()
    firefox.until("!document.querySelector('dialog')")
    assert firefox.current_url == f"{base}sample/files/Oven.h.html"
    assert firefox.one("#includes .im-root").is_displayed()
    firefox.back()
    assert firefox.current_url == f"{base}sample/index.html"


def test_full_screen_has_the_key_and_a_double_click_on_close_only_closes(firefox, base):
    firefox.get(f"{base}armnn/files/ResizeLayer.cpp.html")
    firefox.one(".im-expand").click()
    firefox.shows("dialog .im-legend", "Dashed")
    firefox.execute_script("window.clicks = 0; document.addEventListener('click', () => window.clicks++)")
    ActionChains(firefox).double_click(firefox.one(".im-tools button:last-child")).perform()
    firefox.until("!document.querySelector('dialog') && !history.state")
    assert firefox.execute_script("return window.clicks") == 1


@needs_pdftotext
def test_a_wide_picture_is_printed_turned(firefox, base):
    firefox.get(f"{base}armnn/files/ResizeLayer.cpp.html")
    words = words_in(base64.b64decode(firefox.print_page()))
    turned = {word.text for word in words if word.is_turned}
    assert {"DescriptorsFwd.hpp", "Types.hpp", "WallClockTimer.hpp", "Dashed:"} <= turned


@on_disk_too
def test_the_dot_link_delivers_the_file_and_keeps_the_page(firefox, base, sites, downloads):
    dot = (sites / "sub/sample/graphs/files/Oven.h.includes.dot").read_bytes()
    earlier = set(downloads.iterdir())

    def has_arrived(_):
        # From file:// it stays a .part file until the reader says what to do with it.
        return any(path.read_bytes() == dot for path in set(downloads.iterdir()) - earlier)

    firefox.get(f"{base}sample/files/Oven.h.html")
    firefox.one("#includes a[download]").click()
    WebDriverWait(firefox, 15, 0.05, ignored_exceptions=[FileNotFoundError]).until(has_arrived)
    assert firefox.current_url == f"{base}sample/files/Oven.h.html"
    firefox.shows("h1", "Oven.h")
