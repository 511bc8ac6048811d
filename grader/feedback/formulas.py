"""A formula in TeX, as MathML for a page or as plain text for a terminal."""

import html
import re
from importlib.util import find_spec
from xml.etree import ElementTree

from grader.errors import UserError

_SHAPES = {
    "mfrac": "{}/{}",
    "msqrt": "√{}",
    "mroot": "{}^(1/{})",
    **dict.fromkeys(("msup", "mover"), "{}^{}"),
    **dict.fromkeys(("msub", "munder"), "{}_{}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{}^{}"),
}
_SPACED = set("=<>≤≥≠≈→∈+\N{MINUS SIGN}\N{MULTIPLICATION SIGN}·")


def is_readable(tex: str) -> bool:
    if find_spec("latex2mathml") is None:  # a handout has it only if its own lessons have formulas
        raise UserError("This lesson has formulas, so it needs: pip install latex2mathml")
    try:
        as_text(tex)
    except Exception:  # the library's errors share no base class
        return False
    return True


def as_mathml(tex: str, display: bool) -> str:
    return ElementTree.tostring(_tree(tex, display), "unicode", short_empty_elements=False)


def as_text(tex: str) -> str:
    return " ".join(_text(_tree(tex, False)).split())


def _tree(tex: str, display: bool) -> ElementTree.Element:
    from latex2mathml.converter import convert_to_element

    tree = convert_to_element(tex.strip(), display="block" if display else "inline")
    for element in tree.iter():
        element.text = html.unescape(element.text or "")  # the library leaves entities in it
        element.attrib.pop("href", None)
    return tree


def _text(element: ElementTree.Element) -> str:
    parts, text = [_text(child) for child in element], element.text or ""
    if element.tag == "mfrac" and element.get("linethickness") == "0":
        return " choose ".join(parts)
    if element.tag in _SHAPES:
        parts = ["".join(parts)] if element.tag == "msqrt" else [part.strip() for part in parts]
        wrapped = (p if re.fullmatch(r"\w+|.|\([^()]*\)", p) else f"({p})" for p in parts)
        return _SHAPES[element.tag].format(*wrapped) + " " * ("sub" in element.tag)
    if parts:
        return {"mtable": "; ", "mtr": " "}.get(element.tag, "").join(parts)
    is_word = element.tag in ("mi", "mo") and len(text) > 1  # such as log
    return f" {text} " if text in _SPACED or is_word or element.tag == "mspace" else text
