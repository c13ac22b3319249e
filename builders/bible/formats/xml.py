"""XML without entities, DTDs or the network."""

from lxml import etree

from stylegauge.core.errors import UserError


def parse_xml(text: str, name: str) -> etree._Element:
    """The root, with no namespace in any tag."""
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding="utf-8",
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{name}, line {error.lineno}: the XML is truncated, damaged or over a limit "
            f"({error.msg}). Download or copy it again."
        ) from None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    if root.nsmap and root.tag.startswith("{"):
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root
