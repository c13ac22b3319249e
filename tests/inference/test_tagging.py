import pytest

from stylegauge.inference.tagging import noun_flags


@pytest.mark.parametrize(
    "marked",
    [
        "i really love the *soup and the *waiters are rude .",
        "my *love of *Paris will last",
        "they do n't care , and we will never visit again",
        "They don’t care about *customers …",
        "what a *rip off : _num_ *dollars for nothing ! <unk>",
        "youre sure theres no *soup and shes sorry they cant",
        "Great *Food",
        "",
    ],
)
def test_nouns_marked_by_hand(marked):
    words = marked.split()
    assert noun_flags([[word.lstrip("*") for word in words]]) == [[w[0] == "*" for w in words]]
