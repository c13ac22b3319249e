"""Made-up corpora and small tools that several test files share."""

import contextlib
import http.server
import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from stylegauge.builders.bible.books import BOOKS

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs ../shared")
STYLES = ("ASV", "DBY", "WEB", "KJV", "WBT", "ERV", "WMB")


def made_up_verses(style, books=8, chapters=5, verses=50):
    """Each book has subject words of its own. A style shows in a word of one verse in four."""
    found = {}
    for book in BOOKS[:books]:
        for chapter in range(1, chapters + 1):
            for verse in range(1, verses + 1):
                content = random.Random(f"{book} {chapter} {verse}")
                own = random.Random(f"{book} {chapter} {verse} {style}")
                words = [f"{book.lower()}{content.randrange(12)}" for _ in range(3)]
                words += [f"word{content.randrange(300)}" for _ in range(5)]
                mark = STYLES.index(style) if own.random() < 0.25 else f"x{own.randrange(40)}"
                found[book, chapter, verse] = f"{' '.join(words)} mark{mark}."
    return found


def write_bible(folder, styles=STYLES[:3], **size):
    folder.mkdir(parents=True, exist_ok=True)
    for style in styles:
        lines = [f"{b} {c}:{v} {t}\n" for (b, c, v), t in made_up_verses(style, **size).items()]
        (folder / f"{style}.txt").write_text("".join(lines))
    return folder


def contents(folder):
    """Every file that a user sees in a folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".stylegauge" not in path.parts
    }


def run_python(*arguments, check=True, cwd=ROOT, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        timeout=600,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def run_without_stylegauge(code, cwd):
    return run_python("-c", f"import sys; sys.modules['stylegauge'] = None\n{code}", cwd=cwd).stdout


def snippet(card):
    """The first Python example of a card."""
    return card.read_text().split("```python\n")[1].split("```")[0]


@contextlib.contextmanager
def serve(answer):
    """A loopback server. `answer(path)` gives (status, body) or (status, body, claimed length)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *length = answer(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length[0] if length else len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
