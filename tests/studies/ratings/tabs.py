"""What a rater can do in a browser's tab, so that the same tests run in every browser."""

import json
import time

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 320, "height": 640}}
SIZES["large phone"] = {"width": 390, "height": 844}


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return value


class Tab:
    """A browser adds `open`, `js`, `tap_at`, `key_down`, `key_up`, `upload` and `downloads`."""

    def of(self, selector, expression):
        return self.js(f"document.querySelector({json.dumps(selector)}).{expression}")

    def text(self, selector):
        return self.of(selector, "innerText")

    def shows(self, selector):
        return self.of(selector, "checkVisibility()")

    def middle(self, selector):
        wait_for(lambda: not self.shows("#shield"))
        self.of(selector, "scrollIntoView({block: 'nearest'})")
        box = self.of(selector, "getBoundingClientRect().toJSON()")
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def tap(self, selector):
        self.tap_at(*self.middle(selector))

    def press(self, keys):
        for key in keys.split():
            self.key_down(key)
            self.key_up(key)

    def save(self):
        before = set(self.downloads())
        self.tap("#save")
        return wait_for(lambda: set(self.downloads()) - before).pop()

    def load(self, path):
        """Returns what the page says of the file."""
        self.upload(path)
        wait_for(lambda: path.name in self.of("#notice", "textContent"))
        return self.text("#notice")


class ChromiumTab(Tab):
    def __init__(self, browser, size, folder, forced_colours):
        self._is_phone, self._folder, self._downloads = "phone" in size, folder, []
        self._page = browser.new_page(
            viewport=SIZES[size],
            is_mobile=self._is_phone,
            has_touch=self._is_phone,
            forced_colors="active" if forced_colours else "none",
        )
        self._page.on("dialog", lambda dialog: dialog.accept())
        self._page.on("download", lambda download: self._downloads.append(download))
        self.js, self.close = self._page.evaluate, self._page.close
        self.key_down, self.key_up = self._page.keyboard.down, self._page.keyboard.up

    def open(self, path):
        self._page.goto(path.as_uri())

    def before_each_page(self, script):
        self._page.add_init_script(script)

    def tap_at(self, x, y, times=1):
        for _ in range(times):
            (self._page.touchscreen.tap if self._is_phone else self._page.mouse.click)(x, y)

    def upload(self, path):
        self._page.set_input_files("#file", path)

    def downloads(self):
        self._page.wait_for_timeout(1)  # lets Playwright deliver its events
        paths = []
        for number, download in enumerate(self._downloads):
            paths.append(self._folder / str(number) / download.suggested_filename)
            download.save_as(paths[-1])
        return paths
