"""The manual is short, its links lead somewhere, and its reference is the code's."""

import json
import re
import runpy

import pytest
import yaml
from markdown.extensions.toc import slugify
from mkdocs.commands.build import build
from mkdocs.config import load_config

import stylegauge
from tests.support import ROOT

PROSE = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("docs/guides/*.md")]
OTHERS = [ROOT / name for name in ("CHANGELOG.md", "CONTRIBUTING.md", "benchmarks/README.md")]
REFERENCE = ROOT / "docs/reference"


def test_it_is_short():
    words = [len(page.read_text("utf-8").split()) for page in PROSE]
    assert words[0] <= 600 and sum(words) <= 15_000


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(REFERENCE / "generate.py"))["pages"]().items():
        assert (REFERENCE / name).read_text("utf-8") == text, "Run `make docs`."


@pytest.mark.parametrize("page", PROSE + OTHERS, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = (
            re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        )
        assert not anchor or anchor in [slugify(each, "-") for each in headings], (path, anchor)


def test_every_flag_that_the_prose_names_exists():
    def flags(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*\b", text))

    named = set().union(*(flags(page.read_text("utf-8")) for page in PROSE))
    assert named - flags((REFERENCE / "commands.md").read_text("utf-8")) <= {"--cpu"}


def test_it_builds_as_a_site_with_search(tmp_path):
    build(load_config(str(ROOT / "mkdocs.yml"), site_dir=str(tmp_path)))
    index = json.loads((tmp_path / "search/search_index.json").read_text("utf-8"))["docs"]
    found = {entry["location"].partition("#")[0] for entry in index if "Holm" in entry["text"]}
    assert "methods.html" in found and (tmp_path / "tutorial.html").is_file()


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == stylegauge.__version__
