"""Opens HTML reports in headless Chromium."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--disable-quic", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["--headless", "--disable-gpu", "--disable-dev-shm-usage",
                     "--window-size=1280,1000", *OFFLINE, *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.loads = 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.driver.quit()

    def open_report(self, job, *arguments, at="view=all"):
        job.run(job.mpiprof, "report", "profile", "--format", "html", "-o", "report.html",
                *arguments)
        self.open(job.folder / "report.html", at)
        assert self.complaints() == []

    def open(self, path, words=""):
        """The browser would not load an address that differs only after the "#"."""
        self.loads += 1
        self.driver.get(f"{path.as_uri()}?{self.loads}#{words}")
        self.wait_for("main > *")

    def wait_for(self, selector):
        WebDriverWait(self.driver, 60, 0.01).until(lambda _: self.each(selector, "0"))

    def reload(self):
        self.driver.refresh()
        self.wait_for("main > *")

    def change_history(self, script, *arguments):
        """Returns once the page has drawn the new address."""
        self.driver.execute_async_script("""const done = arguments[arguments.length - 1];
            addEventListener("popstate", () => done(), {once: true});""" + script, *arguments)

    def back(self):
        self.change_history("history.back()")

    def go_to(self, words):
        """As if they were typed after the "#"."""
        self.change_history("location.hash = arguments[0]", words)

    def words(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def focus(self, selector, text):
        self.driver.execute_script("""[...document.querySelectorAll(arguments[0])]
            .find((e) => e.textContent === arguments[1]).focus()""", selector, text)

    def focused(self):
        return self.driver.execute_script("return document.activeElement.textContent")

    def complaints(self):
        """Script errors, and whatever the page's policy refused to load or run."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})",
            selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def widths(self, selector):
        return self.each(selector, "e.getBoundingClientRect().width")

    def rows(self, selector):
        """The cells of table rows, by the titles of their columns."""
        return self.each(selector, """Object.fromEntries([...e.cells].map((cell, index) =>
            [e.closest("table").rows[0].cells[index].textContent, cell.textContent]))""")

    def column(self, table, title):
        return [row[title] for row in self.rows(f"#{table} tbody tr")]

    def centred(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector, text):
        index = self.texts(selector).index(text)
        self.centred(self.driver.find_elements(By.CSS_SELECTOR, selector)[index]).click()

    def point_at(self, selector, across, down):
        """The position is in fractions of the element's size."""
        element = self.centred(self.find(selector))
        size = element.size
        webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(
            element, (across - 0.5) * size["width"], (down - 0.5) * size["height"]).perform()

    def drag(self, selector, start, end):
        """Across the element's middle, between two fractions of its width."""
        element = self.centred(self.find(selector))
        actions = webdriver.ActionChains(self.driver, duration=0)
        for across, act in (start, actions.click_and_hold), (end, actions.release):
            actions.move_to_element_with_offset(element, (across - 0.5) * element.size["width"], 0)
            act()
        actions.perform()

    def touch(self, selector, *across, down=0.5):
        """The same with a finger, which passes through each fraction."""
        self.centred(self.find(selector))
        (box,) = self.each(selector, "e.getBoundingClientRect().toJSON()")
        for index, part in enumerate(across):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": "touchMove" if index else "touchStart", "touchPoints": [
                    {"x": box["x"] + part * box["width"], "y": box["y"] + down * box["height"]}]})
        self.driver.execute_cdp_cmd("Input.dispatchTouchEvent",
                                    {"type": "touchEnd", "touchPoints": []})

    @contextmanager
    def as_phone(self):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": True})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def marked(self):
        """The row that a link led to, which must be in view."""
        assert self.each(".marked", "e.getBoundingClientRect().top > 0 && "
                                    "e.getBoundingClientRect().bottom < innerHeight") == [True]
        return self.rows(".marked")[0]

    def prefer(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
