"""A model's reply → the output that is scored, and how the reply ended."""

import re

from stylegauge.inference.prompter import RawReply, Reply, without_thoughts

_ASSENT = r"(?:sure(?: thing)?|certainly|of course|okay|absolutely)\b[ \t]*[!,.]*"
_REWRITE = r"(?:rewrit\w+|revis\w+|rephras\w+|paraphras\w+|version|text|sentence|output|answer)"
# A rewrite may itself open with "Here is my point:", so a preamble must speak of the rewrite.
_OPENINGS = (
    rf"(?:{_ASSENT}\s*)?here(?:['’]s| is| are)\b[^:\n]{{0,60}}\b{_REWRITE}\b[^:\n]{{0,100}}:",
    rf"(?:the )?(?:[\w-]+ )?{_REWRITE}(?: is)?\**:",
    rf"[^:\n]{{0,100}}\b{_REWRITE}\b[^:\n]{{0,100}}:\**[ \t]*\n",
    rf"{_ASSENT}[ \t]*\n",
)
_PREAMBLE = re.compile(rf"(?i)[*#\s]*(?:{'|'.join(_OPENINGS)})\**\s*(?=\S)")
_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]")

_APOLOGY = r"(?:(?:i['’]?m |i am )?sorry|i apologi[sz]e|unfortunately)[^,.]{0,30}[,.!\s]*(?:but )?"
_AS_A_MODEL = r"as an? (?:[\w-]+ ){0,2}(?:ai|language model|(?:chat)?bot)\b[^,.]{0,30}, "
_CANNOT = (
    r"i(?: can['’]?t| can ?not| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to"
    r"| do(?:n['’]t| not) have the (?:cap)?ability to) "
)
# "I can't help it" and "I'm sorry, but I can't agree" are rewrites, so it must name the task.
_THE_TASK = (
    r"(?:(?:assist|help|comply)(?: you)? with|fulfill?|rewrite|rephrase"
    r"|(?:generate|create|produce|provide|write)\b[^.]{0,40}\b(?:content|text|rewrite|response))\b"
)
_REFUSAL = re.compile(
    rf"(?i)\W*(?:{_APOLOGY})?(?:{_AS_A_MODEL}{_CANNOT}|{_CANNOT}(?={_THE_TASK}))(?P<verb>\w+)"
)


def read_reply(reply: Reply, source: str, strip_preamble: bool) -> tuple[str, RawReply]:
    """A refusal that is told by its words stays the output, as that is only a guess."""
    whole = "" if reply.ending == "refused" else reply.text.strip()
    body = without_preamble(whole, source) if strip_preamble else whole
    output = without_quotes(body, source) if strip_preamble else body
    ending: str = reply.ending
    if _is_refusal(without_thoughts(whole), source):
        ending = "refused"
    elif ending == "complete" and not output:
        ending = "empty"
    return output, {
        "text": reply.text,
        "ending": ending,
        "preamble_removed": body != whole,
        "quotes_removed": output != body,
    }


def without_preamble(reply: str, source: str) -> str:
    """Less the model's thoughts and its openings, unless their words are the source's."""
    if without_thoughts(source) == source.strip():
        reply = without_thoughts(reply)
    while (opening := _PREAMBLE.match(reply)) and not _is_from(source, opening[0]):
        reply = reply[opening.end() :]
    return reply


def without_quotes(reply: str, source: str) -> str:
    quoted = _QUOTED.fullmatch(reply)
    return quoted[1].strip() if quoted and not _QUOTED.fullmatch(source.strip()) else reply


def _is_from(source: str, opening: str) -> bool:
    """Where the source has such an opening too, the reply's may be its rewrite in other words."""
    theirs = _PREAMBLE.match(source)
    words = _words(opening)
    return words <= _words(source) or bool(theirs and len(words ^ _words(theirs[0])) <= 2)


def _is_refusal(reply: str, source: str) -> bool:
    """Not where the source declines the same, as "cant help u with that" does."""
    refusal = _REFUSAL.match(reply)
    if refusal is None:
        return False
    denial = rf"(?i)(?:n['’]?t|not|unable|never)\b(?:\W+\w+){{0,3}}\W+{refusal['verb']}"
    return not re.search(denial, source)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
