import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

from stylegauge.text.escaping import latex, markdown, spreadsheet


@pytest.mark.parametrize("text", ["<script>", "a|b", "*x* _y_ `z`", "[a](b)", "&amp; \\", "$1$"])
def test_markdown_renders_the_text_itself(text):
    page = MarkdownIt().enable("table").render(f"| h |\n|---|\n| {markdown(text)} |")
    assert f"<td>{escapeHtml(text)}</td>" in page


def test_latex():
    assert latex("50% & $5_ \\input{x}") == r"50\% \& \$5\_ \textbackslash{}input\{x\}"


def test_a_formula_is_disarmed_and_a_number_is_not():
    cells = ["=1+1", "@x", "-1+1", "-1.5", "plain"]
    assert list(map(spreadsheet, cells)) == ["'=1+1", "'@x", "'-1+1", "-1.5", "plain"]
