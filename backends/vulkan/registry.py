"""Reads what the agent needs from Khronos's vk.xml and from supplement.txt."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

from codegen import Command, Param, read_lines


def is_for_vulkan(element: ET.Element, attribute: str = "api") -> bool:
    """The registry also describes Vulkan SC, and extensions that were never released."""
    return "vulkan" in element.get(attribute, "vulkan").split(",")


class Registry:
    def __init__(self, vk_xml: Path, supplement: Path) -> None:
        self._root = ET.parse(vk_xml).getroot()
        self._commands: dict[str, Command] = {}
        self._aliases: dict[str, str] = {}
        for element in filter(is_for_vulkan, self._root.iterfind("commands/command")):
            if "alias" in element.attrib:
                self._aliases[element.attrib["name"]] = element.attrib["alias"]
                continue
            params = filter(is_for_vulkan, element.iterfind("param"))
            self._commands[element.findtext("proto/name", "")] = Command(
                element.findtext("proto/type", ""),
                [Param.from_xml(param) for param in params],
            )

        released = [
            element
            for element in self._root.iterfind("extensions/extension")
            if is_for_vulkan(element, "supported")
        ]
        self.extensions = {element.attrib["name"] for element in released}
        # What vulkan_core.h declares.
        owners = [*filter(is_for_vulkan, self._root.iterfind("feature"))]
        owners += [element for element in released if "platform" not in element.attrib]
        self._required = [
            item
            for owner in owners
            for require in filter(is_for_vulkan, owner.iterfind("require"))
            for item in filter(is_for_vulkan, require)
        ]
        self.newer_structures: dict[int, int] = {}
        self._read_supplement(supplement)

    def _read_supplement(self, path: Path) -> None:
        for line in read_lines(path):
            if match := re.fullmatch(r"(\w+) (\w+)\((.*)\)", line):
                result, name, params = match.groups()
                self._commands[name] = Command(result, [Param(p) for p in params.split(", ")])
            elif match := re.fullmatch(r"(\w+) = (\w+)", line):
                self._aliases[match[1]] = match[2]
            else:
                extension, *structures = line.split()
                self.extensions.add(extension)
                for structure in structures:
                    stype, words = map(int, structure.split(":"))
                    self.newer_structures[stype] = words

    def find(self, name: str) -> Command:
        return self._commands.get(name) or self._commands[self._aliases[name]]

    def names_of(self, name: str) -> set[str]:
        main = self._aliases.get(name, name)
        return {main} | {alias for alias, target in self._aliases.items() if target == main}

    def structures_extending(self, bases: set[str]) -> list[tuple[str, str]]:
        """Each structure's name and its sType."""
        declared = {item.get("name") for item in self._required if item.tag == "type"}
        return [
            (element.attrib["name"], element.findall("member")[0].attrib["values"])
            for element in self._root.iterfind("types/type[@structextends]")
            if element.attrib["name"] in declared
            and bases & set(element.attrib["structextends"].split(","))
        ]

    def values_of(self, enum: str) -> list[str]:
        items = self._root.findall(f"enums[@name='{enum}']/enum")
        items += [item for item in self._required if item.get("extends") == enum]
        return list(dict.fromkeys(i.attrib["name"] for i in items if "alias" not in i.attrib))
