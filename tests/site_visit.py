"""A built site on a plain web server, and a student's visit to it in Chromium."""

import threading
from contextlib import contextmanager

from grader.site.preview import server

PATIENCE_MILLISECONDS = 180_000


@contextmanager
def served(folder, port=0):
    """Gives the address."""
    with server(folder, port) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}/"
        finally:
            running.shutdown()


class Visit:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MILLISECONDS)
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("dialog", lambda dialog: self.problems.append("a dialog") or dialog.dismiss())
        self.page.goto(address)
        self.page.wait_for_selector("#files button")

    def until_idle(self):
        self.page.wait_for_selector("#stop[hidden]", state="attached")
        self.until_ticked()

    def until_ticked(self):
        self.page.wait_for_selector("#exercises[aria-busy=false]", state="attached")

    def until_loaded(self):
        self.page.wait_for_selector("#loading[hidden]", state="attached")

    def press(self, *ids):
        for id in ids:
            self.page.click(f"#{id}")
        self.until_idle()

    def turn_to(self, exercise):
        self.page.click(f"#exercises [data-id={exercise}]")

    def check(self, exercise):
        self.turn_to(exercise)
        self.press("check")
        return self.text("outcome")

    def text(self, id):
        return " ".join(self.page.inner_text(f"#{id}").split())

    def open(self, files):
        given = [
            {"name": name, "mimeType": "text/plain", "buffer": as_bytes(data)}
            for name, data in files.items()
        ]
        self.page.set_input_files("#open", given)
        self.until_idle()
        return self.text("message")

    def write(self, file, text):
        """In the place of all that the file holds."""
        self.page.click(f"#files button:text-is('{file}')")
        self.page.focus(".cm-content")
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)
        self.until_ticked()

    def download(self, *ids):
        with self.page.expect_download() as download:
            self.press(*ids)
        return download.value.path().read_bytes()

    def code(self, file):
        self.page.click(f"#files button:text-is('{file}')")
        return self.download("more", "save-file").decode()


def as_bytes(data):
    return data if isinstance(data, bytes) else data.encode()
