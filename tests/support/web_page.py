"""Serves dist/web, and uses it in Chromium as a person would."""

import csv
import io
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import ROOT
from playwright.sync_api import sync_playwright

SITE = ROOT / "dist" / "web"
PATIENCE_MS = 240_000  # It only ends a wait that would never end.


class Site(ThreadingHTTPServer):
    """`requests` lists the paths that were asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=SITE)

        def log_request(self, *_):
            self.server.requests.append(self.path)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/"


@contextmanager
def site_and_browser():
    with Site() as site, sync_playwright() as playwright:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        path = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield site, browser
        browser.close()
        site.shutdown()


class Visitor:
    """Each action returns once the page has finished the work that it caused."""

    def __init__(self, site, browser, folder):
        self.folder = Path(folder)
        self.page = browser.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.faults = []
        self.requests = []
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        self.page.context.on("request", lambda request: self.requests.append(request.url))
        # Listening starts with a delay, and a key press would not wait for it.
        self.page.on("filechooser", lambda _: None)
        self.page.goto(site.url)

    def wait(self):
        self.page.locator("#activity").wait_for(state="hidden")

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def choose(self, *paths, button="Choose a file", wait=True):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(paths)
        if wait:
            self.wait()

    def open(self, content, name="votes.csv"):
        self.choose(self.write(name, content))

    def button(self, name, within="body"):
        return self.page.locator(within).get_by_role("button", name=name, exact=True)

    def press(self, name, within="body"):
        self.button(name, within).click()
        self.wait()

    def select(self, name, value, within="body"):
        self.page.locator(f"{within} select[name={name}]").first.select_option(value)
        self.wait()

    def selected(self, name):
        return self.page.locator(f"select[name={name}] option:checked").text_content()

    def give_options(self, options):
        self.page.get_by_label("Further options").fill(options)
        self.press("Run")

    def start_sql(self, sql):
        self.page.get_by_label("SQL", exact=True).fill(sql)
        self.button("Run SQL").click()

    def sql(self, sql):
        self.start_sql(sql)
        self.wait()
        return self.shown("#output")

    def text(self, selector):
        return "\n".join(self.page.locator(selector).all_inner_texts())

    @property
    def errors(self):
        return self.text(".problem.error")

    def shown(self, selector="#consensus"):
        """The visible table's rows, as lists of text."""
        return self.page.locator(f"{selector} tbody tr:visible").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def labels(self):
        assert not self.errors, self.errors
        return {item: label for item, label, *_ in self.shown()}

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def download(self, within, button="Download CSV"):
        with self.page.expect_download() as download:
            self.press(button, within)
        return Path(download.value.path()).read_bytes().decode("utf-8-sig")

    def download_rows(self, within="#consensus"):
        return list(csv.DictReader(io.StringIO(self.download(within), newline="")))
