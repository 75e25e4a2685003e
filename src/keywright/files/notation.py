"""Plain text for what a document shows by layout: raised characters, equations and the numbers of a list."""

import re
from typing import Any

from keywright.rules.boundaries import SUPERSCRIPTS

_RAISED = str.maketrans("0123456789+-−–", SUPERSCRIPTS + "⁺⁻⁻⁻")
_PART_OF_WORD = re.compile("st|nd|rd|th|[eè]r?e?|[eè]me|nde|me|lle|o|c")  # 1st, 2ème, Mme, No, McKay
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_LAST_LABEL = 3_999


def raised(text: str) -> str:
    """A superscript, spelled so that it cannot run into the word or number before it."""
    core = text.strip()
    if re.fullmatch(r"[\d+−–, -]+", core):
        return text.translate(_RAISED)
    if not core[:1].isalnum() or _PART_OF_WORD.fullmatch(core):
        return text
    return text.replace(core, {"TM": "™", "SM": "℠"}.get(core.upper(), f"^{core}"))


def list_label(number: int, style: str) -> str:
    """`style` is the label of a list's first item: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= _LAST_LABEL:
        return str(number)
    label = ""
    if style in "aA":
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for value, letters in _ROMAN.items():
            label, number = label + letters * (number // value), number % value
    return label.upper() if style.isupper() else label


def equation_text(element: Any) -> str:
    """MathML or Word's OMML, as one would type it: (a+b)/2."""
    tag = local_name(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [equation_text(child) for child in element if not local_name(child).endswith("Pr")]
    match tag, parts:
        case "f" | "mfrac", [above, below]:
            return f" {_grouped(above)}/{_grouped(below)}"  # the space keeps 1 1/2 from being 11/2
        case "sSup" | "msup", [base, power]:
            return base + raised(_grouped(power, "^"))
        case "sSubSup" | "msubsup", [base, index, power]:
            return base + index + raised(_grouped(power, "^"))
        case ("rad", [degree, inside]) | ("mroot", [inside, degree]):
            return f"{raised(degree)}√{_grouped(inside)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case "d", _:
            return (
                _sign(element, "begChr", "(")
                + _sign(element, "sepChr", "|").join(parts)
                + _sign(element, "endChr", ")")
            )
        case "nary", [low, high, inside]:
            limits = f"_{_grouped(low)}" * bool(low) + f"^{_grouped(high)}" * bool(high)
            return f"{_sign(element, 'chr', '∫')}{limits} {inside}"
        case "m" | "mr" | "eqArr" | "func" | "limLow" | "oMathPara" | "mtable" | "mtr" | "munder" | "munderover", _:
            return " ".join(parts)
    text = element.text or ""
    return "".join(parts) or (text if tag in ("t", "mtext") else text.strip())


def local_name(element: Any) -> str:
    """Its tag, without a namespace or a prefix."""
    return element.tag.rpartition("}")[2].rpartition(":")[2]


def _grouped(term: str, before: str = "") -> str:
    term = term.strip()
    return term if re.fullmatch(r"[−-]?[\w.]*|\([^()]*\)", term) else f"{before}({term})"


def _sign(element: Any, name: str, usual: str) -> str:
    found = element.find(f"./*/{{*}}{name}")
    return usual if found is None else next(iter(found.attrib.values()), usual)
