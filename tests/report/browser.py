"""Drives a report in a headless Chromium that has no GPU and no network, as a reader would with a mouse."""

import json
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

Point = tuple[float, float]

# Scrolls to a chart, waits until that is painted, and gives the pixel of a point in Plotly's coordinates.
_PIXEL = """const [plot, x, y, done] = arguments;
plot.scrollIntoView({block: 'center'});
const box = plot.querySelector('.nsewdrag').getBoundingClientRect();
const share = (value, {range: [low, high]}) => (value - low) / (high - low);
const {xaxis, yaxis} = plot.layout;
const pixel = [box.left + box.width * share(x, xaxis), box.bottom - box.height * share(y, yaxis)];
requestAnimationFrame(() => setTimeout(() => done(pixel)));"""


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = str(shutil.which("chromium"))
        for flag in ("headless", "no-sandbox", "disable-gpu", "disable-3d-apis", "disable-dev-shm-usage"):
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)
        self.driver.set_network_conditions(offline=True, latency=0, throughput=0)

    def open(self, page: str, width: int = 1400) -> None:
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.get(Path(page).absolute().as_uri())
        self.settle()

    def settle(self) -> None:
        """Waits until the charts are drawn. A script's error, or a refused request, fails the test."""

        def is_drawn(_driver: object) -> bool:
            errors = [entry for entry in self.driver.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]
            assert not errors, json.dumps(errors)[:2000]
            return self.find("#explorer").get_dom_attribute("aria-busy") == "false"

        WebDriverWait(self.driver, 120, poll_frequency=0.05).until(is_drawn)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
        return self.driver.execute_script(script, selector)

    def cells(self, selector: str) -> dict[str, str]:
        """Of a list of one row's cells."""
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def column(self, label: str, lines: str = "tr") -> list[str]:
        return self.texts(f"#rows tbody {lines} td:nth-child({self.texts('#rows th').index(label) + 1})")

    def head(self, label: str, part: str) -> WebElement:
        return self.find(f"#rows th:nth-child({self.texts('#rows th').index(label) + 1}) {part}")

    def sort(self, label: str) -> None:
        self.head(label, "button").click()

    def type(self, field: WebElement, text: str) -> None:
        field.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, text)
        self.settle()

    def filter(self, label: str, text: str) -> None:
        self.type(self.head(label, "input"), text)

    def choose(self, menu: str, label: str) -> None:
        Select(self.find(menu)).select_by_visible_text(label)
        self.settle()

    def plotted(self, chart: str, part: str = "data") -> list[dict] | dict:
        return self.driver.execute_script("return arguments[0][arguments[1]]", self.find(f"{chart} .plot"), part)

    def trace(self, chart: str, name: str) -> dict:
        return next(trace for trace in self.plotted(chart) if trace.get("name") == name)

    def _moved_to(self, actions: ActionChains, chart: str, at: Point) -> ActionChains:
        x, y = self.driver.execute_async_script(_PIXEL, self.find(f"{chart} .plot"), *at)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def hover(self, chart: str, at: Point) -> None:
        self._moved_to(ActionChains(self.driver), chart, at).perform()
        WebDriverWait(self.driver, 30).until(lambda _: self.find("#tip").is_displayed())

    def click(self) -> None:
        ActionChains(self.driver).click().perform()

    def drag(self, chart: str, start: Point, end: Point) -> None:
        self._moved_to(ActionChains(self.driver), chart, start).click_and_hold().perform()
        self._moved_to(ActionChains(self.driver), chart, end).release().perform()
        WebDriverWait(self.driver, 30).until(lambda _: self.texts("#filters button"))
        self.settle()
