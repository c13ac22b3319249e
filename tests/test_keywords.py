"""In Python, a message names keywords, and a command's still names flags."""

import pytest

import stylegauge
from stylegauge.keywords import in_keywords


@pytest.fixture
def messages_with_flags():
    """Here they are as a user gets them."""


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("Give --to STYLE or --to-file FILE.", "Give to=STYLE or to_file=FILE."),
        ("--sources needs the target style.", "`sources` needs the target style."),
        ("Pass --overwrite to replace them.", "Pass overwrite=True to replace them."),
        ("Give --no-words, or --public.", "Give words=False, or private=False."),
        ("Give --axis honest_accuracy instead.", 'Give axis="honest_accuracy" instead.'),
        ("Name it with --column id=NAME, or not.", 'Name it with column="id=NAME", or not.'),
        ("Set --max-grad-norm 1.5. Or --folds 0.", "Set max_grad_norm=1.5. Or folds=0."),
        ("Check --label-map.", "Check `label_map`."),
        *(
            (same, same)
            for same in ("Run `stylegauge rate --out x`.", "Row 1 is '--to x'.", "a/--b or --c.txt")
        ),
    ],
)
def test_flags_become_keywords(written, in_python):
    assert in_keywords(written, ["overwrite"]) == in_python


def test_a_function_names_keywords_and_its_command_names_flags(cli, tmp_path):
    (path := tmp_path / "lines.txt").write_text("a b\n")
    with pytest.raises(stylegauge.UserError, match=r"^Give either `to` or `to_file`\.$"):
        stylegauge.audit(path, sources=path, to="a", to_file=path)
    error = cli("audit", path, "--sources", path, "--to", "a", "--to-file", path)[2]
    assert error == "error: Give either --to or --to-file.\n"
