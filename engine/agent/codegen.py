"""What the generators of the agents' hooks share: prototypes, tables of text, and blocks of C."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MAX_ARGS = 5


@dataclass
class Param:
    declaration: str

    @classmethod
    def from_xml(cls, element: ET.Element) -> "Param":
        return cls(" ".join("".join(element.itertext()).split()))

    @property
    def name(self) -> str:
        return re.split(r"\W+", self.declaration)[-1]

    @property
    def nameless(self) -> str:
        return self.declaration.removesuffix(self.name).strip()

    @property
    def type(self) -> str:
        return self.declaration.split()[0]


@dataclass
class Command:
    result: str
    params: list[Param]


def read_lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def split_arg(text: str) -> tuple[str, str]:
    """The name and the expression of "name = expression", or of one that ends in its name."""
    label, _, expression = text.partition(" = ")
    return re.split(r"\W+", label)[-1], expression or label


def check_arg_types(command: str, types: Iterable[str]) -> None:
    if sum(2 if each == "b" else 1 for each in types) > MAX_ARGS:
        raise SystemExit(f"{command} has more than {MAX_ARGS} args")


def block(opening: str, lines: Iterable[str], closing: str) -> str:
    return "\n".join([opening, *(f"    {line}" for line in lines), closing, ""])


def table(item_type: str, name: str, rows: list[str]) -> str:
    """The array NAMEs, and NAME_count."""
    closing = f"}};\nconst size_t {name}_count = {len(rows)};"
    return block(f"const {item_type} {name}s[] = {{", (f"{row}," for row in rows), closing)
