"""The markup in which a reasoning model thinks before it answers."""

import re

_TAG = r"(?:[\w-]+:)?(?:think|thinking|thought|thoughts|reasoning)"
_OPENS = (
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|?>\s*(?:analysis|thought|commentary)"
)
_CLOSES = (
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<channel\|>"
    r"|<\|channel\|>\s*final\b.{0,40}?<\|message\|>"
)
# The opening mark may stand in the chat template, and so be missing from the reply.
_THOUGHTS = re.compile(rf"(?is)^.*(?:{_CLOSES})|(?:{_OPENS}).*|<\|(?:return|end)\|>\s*$")


def without_thoughts(reply: str) -> str:
    """What the model answered. Thoughts that never end leave no answer."""
    return _THOUGHTS.sub("", reply).strip()
