#!/usr/bin/env python3
"""Writes the OpenGL agent's dispatch.h and dispatch.c, and the preloaded library's exports.c.

Usage: generate_gl.py GL_XML TABLE... OUTPUT_FOLDER

commands.txt describes the tables.
"""

import re
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from codegen import Command, Param, block, check_arg_types, read_lines, split_arg, table

GPU_ROLES = "draw clear dispatch barrier upload copy".split()
SPAN_ROLES = "wait allocate submit present compile".split()
WORD_TYPES = {"e": "word", "clears": "clears", "barriers": "barriers"}
# Beside one for each of a function's names: for the libraries that export it, and for overlays.
SPARE_LANES = 3
VENDOR = r"(ARB|EXT|OES|KHR|NV|AMD|ANGLE|APPLE|IMG|MESA|OVR|ATI)?"


class Registry:
    def __init__(self, gl_xml: Path) -> None:
        self._root = ET.parse(gl_xml).getroot()
        self.commands: dict[str, Command] = {}
        self._aliases: dict[str, list[str]] = {}
        for element in self._root.iterfind("commands/command"):
            proto = Param.from_xml(element.findall("proto")[0])
            params = [Param.from_xml(param) for param in element.iterfind("param")]
            self.commands[proto.name] = Command(proto.nameless, params)
            for alias in element.iterfind("alias"):
                self._aliases.setdefault(alias.attrib["name"], []).append(proto.name)

    def names_of(self, name: str) -> set[str]:
        """With its aliases, and the vendors' versions that take the same but are none."""

        def shape(command: Command) -> list[str]:
            types = (re.sub("ARB$", "", param.nameless) for param in command.params)
            return [re.sub("^GL(u?int|enum|sizei)$", "int", each) for each in types]

        pattern = re.compile(name + VENDOR)
        return {name, *self._aliases.get(name, [])} | {
            other
            for other, command in self.commands.items()
            if pattern.fullmatch(other) and shape(command) == shape(self.commands[name])
        }

    def words_of(self, groups: set[str], affixes: str) -> list[tuple[int, str]]:
        """The shortest name of each value."""
        words: dict[int, str] = {}
        for element in self._root.iterfind("enums/enum[@group]"):
            if groups & set(element.attrib["group"].split(",")):
                value = int(element.attrib["value"], 0)
                word = re.sub(affixes, "", element.attrib["name"])
                words[value] = min(words.get(value, word), word, key=len)
        return sorted(words.items())


@dataclass
class Entry:
    """All the lines on one function."""

    name: str
    command: Command
    names: set[str]
    role: str = ""
    is_called: bool = False
    args: list[tuple[str, str, str]] = field(default_factory=list)
    items: dict[str, list[str]] = field(default_factory=dict)

    @property
    def member(self) -> str:
        return re.sub("^gl(?!X)", "", self.name)

    def get(self, item: str) -> str:
        return self.items.get(item, [""])[0]

    @property
    def span(self) -> str:
        return self.role if self.role in SPAN_ROLES else self.get("span")

    @property
    def ids(self) -> list[tuple[str, str]]:
        """The name of each constant, and its signature."""
        signature = ",".join(f"{'s' if t in WORD_TYPES else t}:{n}" for t, n, _ in self.args)
        is_listed = self.role in GPU_ROLES or "listed" in self.items
        listed = [(f"DRT_GL_{self.member}", signature)] if is_listed else []
        return listed + ([(f"DRT_GL_SPAN_{self.member}", "")] if self.span else [])

    def prototype(self, name: str, *more: str) -> str:
        params = [param.declaration for param in self.command.params] + list(more)
        return f"{self.command.result} {name}({', '.join(params) or 'void'})"

    def call(self, name: str, *more: str) -> str:
        return f"{name}({', '.join([param.name for param in self.command.params] + list(more))})"

    def passing(self, name: str, *more: str) -> str:
        return ("" if self.command.result == "void" else "return ") + self.call(name, *more) + ";"


def parse_line(line: str, entries: dict[str, Entry], registry: Registry) -> None:
    head, _, tail = line.partition(":")
    role, name = head.split(maxsplit=1)
    if match := re.fullmatch(r"(.*?) ?(\w+)\((.*)\)", name):
        name = match[2]
        params = [Param(each) for each in match[3].split(", ") if each]
        entry = entries.setdefault(name, Entry(name, Command(match[1], params), {name}))
    else:
        entry = entries.get(name) or Entry(name, registry.commands[name], registry.names_of(name))
        entries[name] = entry
    if role == "call":
        entry.is_called = True
    elif role != "watch" or not entry.role:
        entry.role = role
    for item in filter(None, map(str.strip, tail.split(";"))):
        kind, _, rest = item.partition(" ")
        if kind in ("u", "i", "x", "b", *WORD_TYPES):
            entry.args.append((kind, *split_arg(rest)))
        elif kind in ("if", "apart", "first", "then", "span", "rare", "also", "es", "listed"):
            entry.items.setdefault(kind, []).append(rest)
        else:
            sys.exit(f"{name} has an unknown item: {item}")
    entry.names.update(*(each.split() for each in entry.items.get("also", [])))
    check_arg_types(name, (arg[0] for arg in entry.args))


def begin_command(entry: Entry) -> Iterator[str]:
    role = f"DRT_GL_{entry.role.upper()}"
    if entry.get("apart"):
        role = f"({entry.get('apart')}) ? DRT_GL_COPY : {role}"
    begin = f"drt_gl_begin_command(context, DRT_GL_{entry.member}, {role})"
    if entry.get("if"):
        begin = f"({entry.get('if')}) ? {begin} : NULL"
    yield f"DrtRecord *record = {begin};"
    yield "if (record) {"
    index = 0
    for kind, _, expression in entry.args:
        if kind == "b":
            yield f"    drt_args_set_wide(&record->args[{index}], {expression});"
        elif kind in WORD_TYPES:
            value = f"drt_gl_{WORD_TYPES[kind]}_arg(context->batch, {expression})"
            yield f"    record->args[{index}] = {value};"
        else:
            yield f"    record->args[{index}] = (uint32_t)({expression});"
        index += 2 if kind == "b" else 1
    yield "}"


def span_ends(entry: Entry) -> tuple[str, str]:
    stream = "&context->device->stream"
    what = f"DRT_KIND_CPU_{entry.span.upper()}, DRT_GL_SPAN_{entry.member}"
    if entry.role == "compile" and "rare" not in entry.items:
        return (
            "DrtCompiling call = drt_gl_begin_compiling(context);",
            f"drt_compiling_end({stream}, &call, DRT_GL_SPAN_{entry.member});",
        )
    begin = f"drt_stream_begin_span({stream})"
    if entry.role in SPAN_ROLES and entry.get("if"):
        begin = f"({entry.get('if')}) ? {begin} : 0"
    if "rare" in entry.items:
        return f"int64_t start_ns = {begin};", f"drt_gl_end_rare_span(context, start_ns, {what});"
    return f"int64_t start_ns = {begin};", f"drt_stream_end_span({stream}, start_ns, {what}, 0);"


def full_hook(entry: Entry) -> Iterator[str]:
    is_void = entry.command.result == "void"
    if entry.role == "window":
        yield "if (!drt_gl_enter_window_call()) {"
    else:
        yield "DrtGlContext *context = drt_gl_enter();"
        yield "if (!context) {"
    yield f"    {entry.passing('next')}"
    yield "    return;\n    }" if is_void else "}"
    yield from (f"{statement};" for statement in entry.items.get("first", []))
    if entry.role in GPU_ROLES:
        yield from begin_command(entry)
    if entry.span:
        yield span_ends(entry)[0]
    yield ("" if is_void else f"{entry.command.result} result = ") + entry.call("next") + ";"
    if entry.span:
        yield span_ends(entry)[1]
    if entry.role in GPU_ROLES:
        yield "drt_gl_end_command(context, record);"
    yield from (f"{statement};" for statement in entry.items.get("then", []))
    yield "drt_gl_leave_window_call();" if entry.role == "window" else "drt_gl_leave(context);"
    if not is_void:
        yield "return result;"


def quick_hook(entry: Entry) -> Iterator[str]:
    """So that a command which is only counted saves next to no registers."""
    yield "DrtGlContext *context = drt_gl_thread.context;"
    yield f"if (!context || !drt_gl_count_quickly(context, DRT_GL_{entry.role.upper()})) {{"
    yield f"    {entry.call('list_' + entry.member, 'next')};"
    yield "    return;"
    yield "}"
    yield "drt_gl_enter();"
    yield f"{entry.call('next')};"
    yield "drt_gl_leave(context);"


def write_hook(entry: Entry) -> Iterator[str]:
    def function(prefix: str, body: Iterator[str] | list[str]) -> str:
        prototype = entry.prototype(prefix + entry.member, f"Next{entry.member} next")
        return block(f"__attribute__((noinline)) static {prototype}\n{{", body, "}")

    yield f"typedef {entry.prototype(f'(*Next{entry.member})')};"
    if entry.role == "lookup":
        yield function("hook_", ["return drt_gl_hook_function(name, next(name));"])
    elif entry.role in ("draw", "dispatch", "upload") and not entry.items.keys() - {"also"}:
        yield function("list_", full_hook(entry))
        yield function("hook_", quick_hook(entry))
    else:
        yield function("hook_", full_hook(entry))


NAME_TABLES = {
    "word": (
        "PrimitiveType DrawElementsType InternalFormat SizedInternalFormat PixelFormat "
        "BufferTargetARB TextureTarget Buffer BlitFramebufferFilter",
        "^GL_",
    ),
    "clear": ("ClearBufferMask", "^GL_|_BUFFER_BIT"),
    "barrier": ("MemoryBarrierMask", "^GL_|_BARRIER_BITS?"),
}


def write_header(entries: list[Entry]) -> Iterator[str]:
    yield '#pragma once\n\n#include "engine/agent/stream.h"\n\n#include <GL/gl.h>\n'
    members = (e.prototype(f"(*{e.member})") + ";" for e in entries if e.is_called)
    yield block("typedef struct {", members, "} DrtGlTable;")
    yield "void drt_gl_load_table(DrtGlTable *table, void *(*look_up)(const char *), bool is_es);\n"
    ids = (f"{name}," for entry in entries for name, _ in entry.ids)
    first = "enum {\n    DRT_GL_FIRST_USE = DRT_COMMAND_FIRST_OWN,"
    yield block(first, ids, "    DRT_GL_PAST_LAST\n};")
    yield '_Static_assert(DRT_GL_PAST_LAST <= 256, "the id of a command is a byte");'
    yield "extern const DrtCommand drt_gl_commands[];\n"
    yield block("typedef struct {", ["GLenum value;", "const char *name;"], "} DrtGlName;")
    for name in NAME_TABLES:
        yield f"extern const DrtGlName drt_gl_{name}s[];\nextern const size_t drt_gl_{name}_count;"


def write_source(entries: list[Entry], includes: list[str], registry: Registry) -> Iterator[str]:
    yield from (f'#include "{path}"' for path in includes)
    lanes: list[str] = []
    procs: list[tuple[str, int, int]] = []
    for entry in filter(lambda each: each.role, entries):
        yield from write_hook(entry)
        count = len(entry.names) + SPARE_LANES
        procs += [(name, len(lanes), count) for name in entry.names]
        for lane in range(len(lanes), len(lanes) + count):
            call = entry.passing(f"hook_{entry.member}", f"drt_gl_nexts[{lane}]")
            yield f"static {entry.prototype(f'lane_{lane}')} {{ {call} }}"
            lanes.append(f"lane_{lane},")
    yield f"\nvoid *_Atomic drt_gl_nexts[{len(lanes)}];"
    yield block("void *const drt_gl_lanes[] = {", lanes, "};")
    if len({name for name, _, _ in procs}) < len(procs):
        sys.exit("A function has lines under two of its names")
    yield table("DrtGlProc", "drt_gl_proc", [f'{{"{n}", {a}, {b}}}' for n, a, b in sorted(procs)])

    commands = (f'{{"{e.name}", "{signature}"}},' for e in entries for _, signature in e.ids)
    first = 'const DrtCommand drt_gl_commands[] = {\n    {"First use of a program", ""},'
    yield block(first, commands, "};")
    loads = (
        f'table->{e.member} = look_up(is_es ? "{e.get("es")}" : "{e.name}");'
        if e.get("es")
        else f'table->{e.member} = look_up("{e.name}");'
        for e in entries
        if e.is_called
    )
    opening = "void drt_gl_load_table(DrtGlTable *table, void *(*look_up)(const char *), bool is_es)"
    yield block(opening + "\n{", loads, "}")
    for name, (groups, affixes) in NAME_TABLES.items():
        words = registry.words_of(set(groups.split()), affixes)
        yield table("DrtGlName", f"drt_gl_{name}", [f'{{{v:#x}, "{word}"}}' for v, word in words])


def write_exports(entries: list[Entry]) -> Iterator[str]:
    yield '#include "backends/opengl/preload.h"\n\n#include <GL/gl.h>\n#include <stdint.h>\n'
    for entry in filter(lambda each: each.role, entries):
        for name in sorted(entry.names):
            export = f"drt_gl_export_{name}"
            resolve = f'drt_gl_resolve(&known, "{name}", __builtin_return_address(0))'
            body = [
                "static void *_Atomic known;",
                f"typeof(&{export}) function = known ?: {resolve};",
                "if (function)",
                f"    {entry.passing('function')}",
                *([] if entry.command.result == "void" else ["return 0;"]),
            ]
            yield f"DRT_GL_EXPORT {entry.prototype(export)};"
            yield f'__asm__(".symver {export}, {name}@DRAWTIME_LINKED_ONLY");'
            yield block(f"{entry.prototype(export)}\n{{", body, "}")


def main() -> None:
    gl_xml, *paths, folder = map(Path, sys.argv[1:])
    registry = Registry(gl_xml)
    by_name: dict[str, Entry] = {}
    includes = []
    for line in (line for path in paths for line in read_lines(path)):
        if line.startswith("include "):
            includes.append(line.split()[1])
        else:
            parse_line(line, by_name, registry)
    entries = list(by_name.values())
    for name, parts in (
        ("dispatch.h", write_header(entries)),
        ("dispatch.c", write_source(entries, includes, registry)),
        ("exports.c", write_exports(entries)),
    ):
        notice = "/* Generated by generate_gl.py. */\n"
        (folder / name).write_text(notice + "\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
