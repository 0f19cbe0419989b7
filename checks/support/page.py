"""A report's page in a real browser. No test may leave a console error, or make a network request."""

import csv
import io
import json

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import Select, WebDriverWait

from innobench.jobs.report.output import write_html
from support.browser import chromium
from support.reports import rich_campaign

CHARTS = "#explorer-live"


class Page:
    def __init__(self, browser, address, downloads):
        self.browser, self.run, self._downloads = browser, browser.execute_script, downloads
        browser.get(address)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(node => node.checkVisibility()).map(node => node.textContent.trim())",
            selector,
        )

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def reach(self, selector, place=0):
        shown = "return [...document.querySelectorAll(arguments[0])].filter(node => node.checkVisibility())"
        node = self.run(shown, selector)[place]
        self.run("arguments[0].scrollIntoView({block: 'center'})", node)
        return node

    def until(self, condition):
        return WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def choose(self, name, value):
        Select(self.reach(f"#{name}")).select_by_value(value)

    def toggle_contender(self, place):
        self.all("#chooser summary")[0].click()
        self.all("#contenders input")[place].click()
        self.all("#chooser summary")[0].click()

    def chart(self, within=CHARTS, place=0):
        """What plotly drew, once it has."""
        area = self.reach(f"{within} .plot", place)
        self.until(lambda: area.find_elements("css selector", ".scatterlayer .trace"))
        script = "const {data, layout} = arguments[0]; return {data, ...layout.yaxis, shapes: layout.shapes}"
        return self.run(script, area)

    def hover(self, place):
        self.chart()
        ActionChains(self.browser).move_to_element(
            self.all(f"{CHARTS} .plot")[0].find_elements("css selector", ".point")[place]
        ).perform()
        return self.until(lambda: self.texts(".tip button span"))

    def click_point(self, place, label=None):
        """Where dots overlap, the one with this label, or else the highest."""
        labels = self.hover(place)
        ActionChains(self.browser).click().perform()
        self.until(lambda: self.texts("#point-title, .tip.kept"))
        if buttons := self.all(".tip.kept button"):
            buttons[labels.index(label) if label else 0].click()
        self.until(lambda: self.texts("#point-title"))

    def download(self, selector, place=0):
        """The name and the content of the file that a button saves."""
        self.reach(selector, place).click()
        [file] = self.until(
            lambda: [one for one in self._downloads.glob("[!.]*") if one.suffix != ".crdownload" and one.stat().st_size]
        )
        content = file.read_bytes()
        file.unlink()
        return file.name, content

    def save(self, selector, place=0):
        return self.download(selector, place)[1]

    def records(self, selector, place=0):
        """The name and the rows of the CSV file that a button saves."""
        name, content = self.download(selector, place)
        return name, list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    def link(self):
        """What follows the file's name in the address, once that has caught up with the scrolling."""
        self.until(lambda: self.run("return scrolling.shown.y === scrollY"))
        return self.run("return location.hash")

    def paste(self, view):
        """Give this open tab another address, as a reader does who pastes a link."""
        self.browser.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true}); location.hash = arguments[0]", view
        )

    def assert_fits(self):
        assert self.run("return document.documentElement.scrollWidth <= visualViewport.width + 1")


@pytest.fixture(scope="module")
def browser():
    with chromium() as session:
        yield session


@pytest.fixture
def visit(browser, tmp_path_factory):
    def visit(path, view="", *, width=1280, height=900, media="screen", scheme="light"):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
        browser.get("about:blank")
        browser.get_log("performance")
        visited.append(path.as_uri())
        return Page(browser, path.as_uri() + view, downloads)

    visited, downloads = [], tmp_path_factory.mktemp("downloads")
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
    yield visit
    console = browser.get_log("browser")
    assert not console, console
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url for url in urls if not url.startswith(("data:", "blob:"))] == visited[-1:]


def written(campaign, target):
    write_html([campaign], target)
    return target


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    campaign = rich_campaign(tmp_path_factory.mktemp("rich"))
    return written(campaign, campaign.root / "report.html")
