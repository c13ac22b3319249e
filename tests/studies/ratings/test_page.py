"""The packet's page in a real browser, at a phone's size and, where it matters, a desktop's.

tests/acceptance/test_packet_in_firefox.py runs them all again with another `new_tab`.
"""

import csv
import shutil
from functools import partial

import pytest

from tests.studies.ratings.packets import (
    ASPECTS,
    AWKWARD,
    DIRECTIONS,
    STYLE,
    formulas,
    make_awkward_packet,
    make_packets,
    read_csv,
    read_sheet,
)
from tests.studies.ratings.tabs import SIZES, ChromiumTab, wait_for

PAGE = "packets/rater-1.html"
at_both_sizes = pytest.mark.parametrize("size", SIZES)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """The pilot and the main study differ only in their instructions."""
    root = tmp_path_factory.mktemp("studies")
    for name in ("pilot", "main"):
        (root / "notes.txt").write_text(f"This is the {name} study.\n" * 30)
        make_packets(root / name, sample=4, raters=1, instructions=root / "notes.txt")
    make_packets(root / "mixed", {"mine": list(DIRECTIONS)}, sources=list(DIRECTIONS), raters=1)
    make_awkward_packet(root)
    return root


@pytest.fixture(scope="module")
def new_tab(open_report, studies):
    page = open_report(studies / PAGE)
    yield partial(ChromiumTab, page.context.browser)
    page.close()


@pytest.fixture
def size():
    return "phone"


@pytest.fixture
def tab(request, new_tab, size, studies, tmp_path):
    opened = new_tab(size, tmp_path / "browser", "forced_colours" in request.node.name)
    request.addfinalizer(opened.close)
    opened.open(studies / "pilot" / PAGE)
    return opened


def ratings_in(path):
    return ["".join(line[aspect] or "." for aspect in ASPECTS) for line in read_csv(path)]


def chosen(tab):
    return tab.js("[...document.querySelectorAll(':checked')].map((each) => each.value).join('')")


@at_both_sizes
def test_text_stays_text_and_fits_the_screen(tab, size, studies):
    tab.open(studies / PAGE)
    assert tab.text("#instructions p.text") == AWKWARD[0]
    lines, shown = read_sheet(studies, "rater-1"), set()
    for line in lines:
        assert tab.of("html", "scrollWidth") <= SIZES[size]["width"]
        tab.press("ArrowRight" if shown else "Enter")
        texts = tab.js("[target_style, source, output].map((each) => each.innerText)")
        assert texts == [STYLE, line["source"], line["output"] or ""]
        shown.update(texts)
    assert shown == {*AWKWARD, STYLE, "", "a b"} and not tab.js("document.images.length")
    assert tab.js("[...document.querySelectorAll('label')].every((l) => l.offsetHeight < 70)")
    saved = tab.save()
    assert [line["item"] for line in read_csv(saved)] == [line["item"] for line in lines]
    assert AWKWARD[6] in [line["source"] for line in read_csv(saved)]
    text = saved.read_text("utf-8-sig")
    assert "\0" not in text and not formulas(text, ",") and not formulas(text, ";")
    assert tab.load(saved).startswith("Answers loaded")


def test_a_text_runs_the_way_of_most_of_its_letters(tab, studies):
    """The opening word of a text that runs from the right is on the right."""
    tab.open(studies / "mixed" / PAGE)
    tab.press("Enter")
    ways = {}
    while tab.shows("#item"):
        ways[tab.text("#source")] = tab.js("""(() => {
            const range = new Range(), left = (at) => (range.setStart(source.firstChild, at),
                range.setEnd(source.firstChild, at + 1), range.getBoundingClientRect().left);
            return left(1) > left(source.textContent.length - 1) ? "rtl" : "ltr";
        })()""")
        tab.press("ArrowRight")
    assert ways == DIRECTIONS


def test_the_keyboard_answers_corrects_clears_and_skips(tab):
    tab.press("Space")
    wait_for(lambda: tab.js("scrollY"))
    assert tab.shows("#instructions")
    tab.press("Enter 1 2 3 4 Enter 5 Enter ArrowRight 4 4 4 ArrowUp Delete")
    tab.press("ArrowLeft ArrowLeft ArrowDown 5")
    assert ratings_in(tab.save())[:4] == ["153", "5..", "44.", "..."]


def test_a_held_key_takes_one_step(tab, studies):
    count = len(read_sheet(studies / "pilot", "rater-1"))
    tab.press("Enter" + " 4 4 4 Enter" * (count - 1) + " 4 4 4")
    for _ in range(8):
        tab.key_down("Enter")
    tab.key_up("Enter")
    assert tab.text("#outcome").startswith("You have rated every item")
    saved = tab.save()
    assert tab.downloads() == [saved] and set(ratings_in(saved)) == {"444"}


@at_both_sizes
def test_two_quick_taps_take_one_step_and_an_answer_can_be_cleared(tab):
    tab.press("Enter")
    # The page's clock stands still, as a busy machine may take any time between two taps.
    tab.js("void (window.pause = setTimeout, window.setTimeout = (...call) => (window.due = call))")
    tab.tap_at(*tab.middle("#next"), times=2)
    assert tab.text("#position") == "Item 2" and chosen(tab) == "" and tab.js("due[1]") >= 300
    tab.js("void (window.setTimeout = pause, due[0]())")
    tab.tap("#style [value='2']")
    tab.tap("#content [value='3']")
    tab.tap("#style .clear")
    assert chosen(tab) == "3"


def test_the_page_reopens_where_the_rater_stopped_and_can_jump(tab, studies):
    tab.press("Enter 4 4 4 Enter ArrowRight 3 3 3 Enter 2")
    tab.open(studies / "pilot" / PAGE)
    assert (tab.text("#position"), chosen(tab)) == ("Item 4", "2")
    tab.tap("#all summary")
    assert tab.text("#jumps").split()[:6] == ["1", "✓", "2", "3", "✓", "4"]
    tab.tap("#jumps :nth-child(2)")
    assert (tab.text("#position"), chosen(tab)) == ("Item 2", "")


def test_each_study_has_its_own_answers_title_and_file(tab, studies, tmp_path):
    """Both are opened at one path, since Firefox keeps the storage of two paths apart anyway."""
    items = [read_sheet(studies / name, "rater-1") for name in ("pilot", "main")]
    assert items[0] == items[1]

    def open_study(name):
        tab.open(shutil.copy(studies / name / PAGE, tmp_path / "page.html"))
        return tab.js("document.title")

    title = open_study("pilot")
    tab.press("Enter 1 1 1")
    pilot = tab.save()
    assert open_study("main") != title and tab.text("#count").startswith("0 of")
    assert "was not loaded, because it belongs to study" in tab.load(pilot)
    tab.press("Enter 5 5 5")
    assert not tab.save().name.startswith(pilot.stem)
    open_study("pilot")
    assert chosen(tab) == "111"
    tab.tap("#help")
    tab.tap("#reset")
    wait_for(lambda: tab.text("#count").startswith("0 of"))
    open_study("pilot")
    assert tab.shows("#instructions") and tab.text("#count").startswith("0 of")
    open_study("main")
    assert chosen(tab) == "555"


def test_a_saved_file_brings_the_ratings_back_and_no_other_does(tab, studies, tmp_path):
    tab.press("Enter 1 2 3 Enter 4")
    saved = tab.save()
    tab.js("localStorage.clear()")
    tab.open(shutil.copy(studies / "pilot" / PAGE, tmp_path / "moved.html"))
    assert tab.text("#count").startswith("0 of") and "move this file" in tab.text("#instructions")
    lines = read_csv(saved)

    def changed(name, **cells):
        with (tmp_path / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, lines[0], delimiter=";")
            writer.writeheader()
            writer.writerows([*lines[:-1], lines[-1] | cells])
        return tab.load(tmp_path / name)

    assert "belongs to rater-2" in changed("a.csv", rater="rater-2")
    assert "item x is not on this page" in changed("b.csv", item="x")
    assert "has 7 for style" in changed("c.csv", style="7")
    assert "not a file that Save CSV wrote" in tab.load(studies / "pilot/key.csv")
    assert tab.text("#count").startswith("0 of")
    assert tab.load(saved).endswith(": 4.")
    assert (tab.text("#position"), chosen(tab)) == ("Item 2", "4")
    assert changed("d.csv", fluency="5").endswith(": 5.")
    assert ratings_in(tab.save()) == ["123", "4..", *["..."] * (len(lines) - 3), "..5"]


def test_an_answer_shows_in_forced_colours(tab):
    assert tab.js("matchMedia('(forced-colors: active)').matches")
    tab.press("Enter 2")
    grounds = tab.js(
        "[...document.querySelectorAll('#style label')]"
        ".map((label) => getComputedStyle(label).backgroundColor.match(/\\d+/g).slice(0, 3))"
    )
    page = tab.js("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).slice(0, 3)")
    assert grounds[1] not in (grounds[0], page)


def test_a_browser_that_stores_nothing_says_so_and_still_saves(tab, studies):
    assert not tab.shows("#no-storage")
    tab.before_each_page("Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
    tab.open(studies / "pilot" / PAGE)
    assert tab.shows("#no-storage")
    tab.press("Enter 3 4 5")
    assert ratings_in(tab.save())[0] == "345"
