"""XML that loads no other file: no DTD, no outside entity, and nothing from the network."""

import re
from html.entities import html5

from lxml import etree

from stylegauge.errors import UserError
from stylegauge.progress import log

_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z_][\w.-]*);")
_LONGEST_ENTITY = 1000
_NOT_SCRIPTURE = {"note", "xref", "remark", "caption", "media"}
_BREAKS = {"br", "lb", "l", "p"}


def parse_xml(text: str, name: str) -> etree._Element:
    """The root, with entities spelled out and no namespace in any tag."""
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8",
    )
    try:
        root = etree.fromstring(_without_html_entities(text).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{name}, line {error.lineno}: the XML is truncated, damaged or over a limit "
            f"({error.msg}). Download or copy it again."
        ) from None
    _spell_out_entities(root, name)
    if root.nsmap and root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def verse_text(element: etree._Element) -> str:
    """The words inside an element that holds one verse, without its notes."""
    pieces = [element.text or ""]
    for child in element:
        tag = child.tag.lower()
        inner = "" if tag in _NOT_SCRIPTURE else verse_text(child)
        pieces += [f" {inner} " if tag in _BREAKS else inner, child.tail or ""]
    return "".join(pieces)


def _without_html_entities(text: str) -> str:
    """Files use `&eacute;` without declaring it, or leave that to a DTD that is not loaded."""
    declared = set(re.findall(r"<!ENTITY\s+(\S+)", text))

    def numbered(match: re.Match[str]) -> str:
        characters = "" if match[1] in declared else html5.get(f"{match[1]};", "")
        return "".join(f"&#{ord(character)};" for character in characters) or match[0]

    return _ENTITY.sub(numbered, text)


def _spell_out_entities(root: etree._Element, name: str) -> None:
    """By hand, as the parser's own way has let files in through parameter entities."""
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is None:
        return
    declared = {e.name: e.content or "" for e in dtd.iterentities() if not e.system_url}
    spelled: dict[str, str] = {}

    def spell(entity: str) -> str:
        if entity not in spelled:
            if entity not in declared:
                log.warning(
                    f"{name}: &{entity}; is defined in another file, so it is left out. "
                    "Put its text in its place."
                )
            spelled[entity] = ""  # an entity may name itself
            spelled[entity] = _ENTITY.sub(lambda inner: spell(inner[1]), declared.get(entity, ""))
            if len(spelled[entity]) > _LONGEST_ENTITY:
                raise UserError(f"{name}: &{entity}; is over a limit. Put its text in its place.")
        return spelled[entity]

    for reference in root.iter(etree.Entity):
        reference.tail = spell(reference.name) + (reference.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
