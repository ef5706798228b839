"""A report in a headless browser, used through real clicks and keys.

That is Chromium, or the Firefox in the conda environment that FIREFOX names.
"""
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait


FIREFOX = os.environ.get("FIREFOX")
FIREFOX_LOG = Path("geckodriver.log")


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = f"{FIREFOX}/bin/FirefoxApp/firefox"
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    dark = "layout.css.prefers-color-scheme.content-override", 0
    options.set_preference(*dark)
    options.ignore_local_proxy_environment_variables()
    service = webdriver.firefox.service.Service(
        f"{FIREFOX}/bin/geckodriver", log_path=str(FIREFOX_LOG)
    )
    return webdriver.Firefox(service=service, options=options)


def start():
    if FIREFOX:
        return start_firefox()
    options = webdriver.ChromeOptions()
    for argument in [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-sync",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        # Over a pipe, the browser itself listens on no port.
        "--remote-debugging-pipe",
        f"--user-data-dir={Path('browser').resolve()}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    options.ignore_local_proxy_environment_variables()
    # Chromium puts a socket in TMPDIR, and a socket's path must be short.
    service = Service(
        shutil.which("chromedriver") or "chromedriver",
        env={**os.environ, "TMPDIR": "."},
    )
    return webdriver.Chrome(service=service, options=options)


def jitsight(*arguments):
    return subprocess.run(
        ["jitsight", *arguments], check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def report(*arguments):
    return json.loads(jitsight("report", "--json", "--top=0", *arguments))


def ms(nanoseconds):
    tenths = (abs(nanoseconds) + 50_000) // 100_000
    return f"{'-' * (nanoseconds < 0)}{tenths // 10:,}.{tenths % 10} ms"


class PageTest(unittest.TestCase):
    """Each test starts on `page`, and fails if the script reports an error."""

    page = "report.html"
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.browser = start()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.resize(1280, 900)
        self.open(self.page)

    def tearDown(self):
        if FIREFOX:
            errors = re.findall(
                "JavaScript error: file:.*", FIREFOX_LOG.read_text()
            )
        else:
            errors = self.browser.get_log("browser")
        self.assertEqual(errors, [])

    def open(self, page, state=""):
        self.browser.get("about:blank")
        self.browser.get(Path(page).resolve().as_uri() + state)

    def resize(self, width, height):
        if FIREFOX:
            frame = self.run_script(
                "return [outerWidth - innerWidth, outerHeight - innerHeight]"
            )
            self.browser.set_window_size(width + frame[0], height + frame[1])
            return
        self.browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {
                "width": width,
                "height": height,
                "deviceScaleFactor": 1,
                "mobile": False,
            },
        )

    def run_script(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def verdict_of(self, script):
        """A driver's own script may not see the page's constants."""
        return self.run_script(
            "const script = document.createElement('script');"
            "script.text = arguments[0];"
            "document.body.append(script);"
            "return window.verdict",
            script,
        )

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: condition())

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map(element => element.textContent)",
            selector,
        )

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def find(self, selector, start):
        """The first such element whose text begins with `start`."""
        element = self.run_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".find(element => element.textContent.startsWith(arguments[1]))",
            selector,
            start,
        )
        self.assertTrue(element, f"{start} is not in {self.texts(selector)}")
        return element

    def click(self, selector, start=""):
        self.find(selector, start).click()

    def hover(self, element):
        ActionChains(self.browser, duration=0).move_to_element(
            element
        ).perform()
        return self.texts("#tip:not([hidden]) div")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def choose(self, selector, start):
        Select(self.one(selector)).select_by_visible_text(
            self.find(selector + " option", start).text
        )

    def search(self, text):
        self.press("/", text)

    def rows(self):
        """The cells' text, without the shares."""
        return self.run_script(
            "return [...document.querySelectorAll('#rows tr')].map(row =>"
            "  [...row.cells].map(cell => cell.firstChild.textContent))"
        )

    def all_rows(self):
        """The same for a long table, which grows as it is scrolled."""
        wanted = int(self.text("#table-note").split()[0].replace(",", ""))
        self.wait_until(
            lambda: wanted
            == self.run_script(
                "arguments[0].scrollTop = 1e9;"
                "return arguments[0].querySelector('tbody').rows.length",
                self.one("#table"),
            )
        )
        return self.rows()

    def facts(self):
        return dict(zip(self.texts("#facts dt"), self.texts("#facts dd")))

    def code(self):
        """Each stretch's source lines, and its instructions' cells."""
        self.wait_until(
            lambda: self.one("#code").get_attribute("aria-busy") == "false"
        )
        return self.run_script(
            "const texts = e => [...e.children].map(c => c.textContent);"
            "return [...document.querySelectorAll('.stretch:not(.titles)')]"
            "  .map(s => [texts(s.firstChild),"
            "             [...s.lastChild.children].map(texts)])"
        )

    def check_rows(self, by, *arguments):
        """The first rows have the figures of `jitsight report`."""
        self.choose("#by", by)
        wanted = report("--by", by, *arguments)["rows"]
        if by == "function":
            wanted = [
                [ms(row["self"]), ms(row["total"])]
                for row in wanted
                if row["self"]
            ]
        elif by == "thread":
            wanted = [[ms(row["total"])] for row in wanted]
        else:
            wanted = [
                [ms(row["total"]), ms(row["self"]), ms(row["compile"])]
                for row in wanted
            ]
        self.assertTrue(wanted)
        shown = [row[: len(wanted[0])] for row in self.rows()]
        self.assertEqual(shown[: len(wanted)], wanted[: len(shown)], by)

    def check_tables(self, *arguments):
        for by in ["function", "label", "tier", "object", "thread"]:
            self.check_rows(by, *arguments)

    def check_phases(self, *arguments):
        self.assertEqual(
            [
                text.removeprefix("of it ").split(" (")[0]
                for text in self.texts("#phases button")
            ],
            [
                f"{row['name']} {ms(row['total'])}"
                for row in report("--by=phase", *arguments)["rows"]
                if row["total"]
            ],
        )

    def check_search(self):
        """Each frame and row is found by the name that the page draws."""
        checked, missed = self.verdict_of(
            Path(__file__).with_name("find-every-name.js").read_text()
        )
        self.assertEqual(missed, [])
        return checked

    def check_code(self, recording, name):
        """The panel has the sampled instructions of `jitsight annotate`."""
        self.code()
        self.run_script(
            "for (let f; f = document.querySelector('.fold');) f.click()"
        )
        wanted = re.findall(
            r"^ *([\d.]+%) +([\d.]+) +\d+ +(0x\w+)",
            jitsight("annotate", recording, "--all", name),
            re.M,
        )
        self.assertTrue(wanted)
        self.assertEqual(
            [
                (row[0], row[1].removesuffix(" ms"), row[3])
                for _, rows in self.code()
                for row in rows
                if row[0]
            ],
            wanted,
        )
