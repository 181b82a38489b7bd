#!/usr/bin/env python3
"""Writes dispatch.h and dispatch.c: the dispatch tables, hooks and name tables of the agent.

Usage: generate.py VK_XML SUPPLEMENT_TXT COMMANDS_TXT OUTPUT_FOLDER
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from codegen import Command, block, check_arg_types, read_lines, split_arg, table
from registry import Registry

GPU_ROLES = "draw mesh dispatch generated raytrace build transfer barrier other".split()
OBJECT_TYPES = {
    "buffer": "VK_OBJECT_TYPE_BUFFER",
    "image": "VK_OBJECT_TYPE_IMAGE",
    "structure": "VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR",
}
# Each table, its enumeration, and what is cut from the names.
NAME_TABLES = (
    ("format", "VkFormat", "^VK_FORMAT_"),
    ("shader_stage", "VkShaderStageFlagBits", "^VK_SHADER_STAGE_|_BIT(_KHR|_EXT)?"),
    ("pipeline_flag", "VkPipelineCreateFlagBits", "^VK_PIPELINE_CREATE_|_BIT(_KHR|_EXT)?"),
    ("dynamic_state", "VkDynamicState", "^VK_DYNAMIC_STATE_|_(KHR|EXT)$"),
    ("topology", "VkPrimitiveTopology", "^VK_PRIMITIVE_TOPOLOGY_"),
    ("polygon_mode", "VkPolygonMode", "^VK_POLYGON_MODE_"),
    ("cull_mode", "VkCullModeFlagBits", "^VK_CULL_MODE_|_BIT"),
    ("front_face", "VkFrontFace", "^VK_FRONT_FACE_"),
    ("compare_op", "VkCompareOp", "^VK_COMPARE_OP_"),
    ("stencil_op", "VkStencilOp", "^VK_STENCIL_OP_"),
    ("blend_op", "VkBlendOp", "^VK_BLEND_OP_"),
    ("blend_factor", "VkBlendFactor", "^VK_BLEND_FACTOR_"),
    ("logic_op", "VkLogicOp", "^VK_LOGIC_OP_"),
    ("buffer_usage", "VkBufferUsageFlagBits", "^VK_BUFFER_USAGE_|_BIT(?=_|$)"),
    ("image_usage", "VkImageUsageFlagBits", "^VK_IMAGE_USAGE_|_BIT(?=_|$)"),
    ("memory_flag", "VkMemoryPropertyFlagBits", "^VK_MEMORY_PROPERTY_|_BIT(?=_|$)"),
    ("present_mode", "VkPresentModeKHR", "^VK_PRESENT_MODE_|_(KHR|EXT)$"),
    ("layout", "VkImageLayout", "^VK_IMAGE_LAYOUT_"),
    ("stage", "VkPipelineStageFlagBits2", "^VK_PIPELINE_STAGE_2_|_BIT(?=_|$)"),
)


@dataclass
class Arg:
    type: str
    name: str
    expression: str

    def object_key(self) -> str:
        return f"drt_vk_object({OBJECT_TYPES[self.type]}, (uint64_t)({self.expression}))"


@dataclass
class Entry:
    """One line of commands.txt."""

    role: str
    name: str
    command: Command
    has_id: bool
    args: list[Arg] = field(default_factory=list)
    condition: str = ""
    describer: str = ""
    indirect_layout: str = ""

    @property
    def member(self) -> str:
        return self.name.removeprefix("vk")

    @property
    def is_device_level(self) -> bool:
        return self.command.params[0].type in ("VkDevice", "VkQueue", "VkCommandBuffer")

    @property
    def signature(self) -> str:
        """As an expression of C."""
        if self.describer:
            return "DRT_BARRIER_SIGNATURE"
        args = (f"{'s' if a.type in OBJECT_TYPES else a.type}:{a.name}" for a in self.args)
        return f'"{",".join(args)}"'

    def prototype(self, name: str, has_names: bool = False) -> str:
        params = (p.declaration if has_names else p.nameless for p in self.command.params)
        return f"{self.command.result} {name}({', '.join(params)})"

    @property
    def hook(self) -> str:
        return f"VKAPI_CALL drt_vk_{self.member}"

    @property
    def call(self) -> str:
        return f"{self.member}({', '.join(param.name for param in self.command.params)})"


def parse_entry(line: str, registry: Registry) -> Entry:
    head, colon, tail = line.partition(":")
    role, name = head.split()
    entry = Entry(role, name, registry.find(name), has_id=bool(colon))
    for item in filter(None, map(str.strip, tail.split(";"))):
        kind, rest = item.split(" ", 1)
        if kind == "if":
            entry.condition = rest
        elif kind == "reads":
            entry.indirect_layout = rest
        elif kind == "@":
            entry.describer = rest
        else:
            entry.args.append(Arg(kind, *split_arg(rest)))
    check_arg_types(name, (arg.type for arg in entry.args))
    return entry


def store_args(entry: Entry) -> Iterator[str]:
    if entry.describer:
        yield f"{entry.describer};"
    index = 0
    for arg in entry.args:
        if arg.type == "b":
            yield f"drt_args_set_wide(&args[{index}], {arg.expression});"
            index += 1
        elif arg.type in OBJECT_TYPES:
            yield f"args[{index}] = drt_recording_object(recording, {arg.object_key()});"
        else:
            yield f"args[{index}] = (uint32_t)({arg.expression});"
        index += 1


def describe_fetch(entry: Entry) -> str:
    names = {param.name for param in entry.command.params}
    count = "1"
    if "countBuffer" in names:
        count = "maxDrawCount, stride, countBuffer, countBufferOffset"
    elif "drawCount" in names:
        count = "drawCount, stride"
    return f"DRT_INDIRECT_{entry.indirect_layout.upper()}, buffer, offset, {count}"


def gpu_hook(entry: Entry) -> Iterator[str]:
    work = f"(DrtVkWork){{DRT_KIND_{entry.role.upper()}}}"
    if entry.role == "mesh":
        work = "(DrtVkWork){DRT_KIND_DRAW, .is_mesh = true}"
    elif entry.role == "generated":
        work = f"drt_vk_prepare_{entry.member}(target, {entry.command.params[-1].name})"
    yield "DrtVkBuffer *target = drt_vk_get_buffer(commandBuffer);"
    if entry.role == "generated":
        yield "if (target->recording)"
        yield "    drt_vk_forget_binds(&target->recording->bound);"
    yield f"DrtRecord *record = drt_vk_begin_command(target, DRT_VK_{entry.member}, {work});"
    yield "if (!record) {"
    yield f"    target->device->vk.{entry.call};"
    yield "    return;"
    yield "}"
    yield "DrtRecording *recording = &target->recording->base;"
    if entry.args or entry.describer:
        yield "uint32_t *args = record->args;"
    yield from store_args(entry)
    yield f"target->device->vk.{entry.call};"
    yield "drt_recording_end_command(recording, record);"
    if entry.indirect_layout:
        fetch = describe_fetch(entry)
        yield f"drt_vk_fetch(target->recording, DRT_VK_{entry.member}, (DrtVkFetch){{{fetch}}});"


def quick_hook(entry: Entry) -> Iterator[str]:
    """Both ways out are jumps, so that a command that is only counted saves no registers."""
    kind = "DRAW" if entry.role == "mesh" else entry.role.upper()
    yield f"const DrtVkDeviceTable *vk = drt_vk_count_quickly(commandBuffer, DRT_KIND_{kind});"
    yield "if (vk)"
    yield f"    vk->{entry.call};"
    yield "else"
    yield f"    list_{entry.call};"


def cpu_hook(entry: Entry) -> Iterator[str]:
    begin = "drt_stream_begin_span(&owner->stream)"
    if entry.condition:
        begin = f"({entry.condition}) ? {begin} : 0"
    arg = entry.args[0].expression if entry.args else "0"
    yield f"DrtVkDevice *owner = drt_vk_get_device({entry.command.params[0].name});"
    yield f"int64_t start_ns = {begin};"
    yield f"VkResult result = owner->vk.{entry.call};"
    yield (
        f"drt_stream_end_span(&owner->stream, start_ns, DRT_KIND_{entry.role.upper()}, "
        f"DRT_VK_{entry.member}, {arg});"
    )
    yield "return result;"


def forgetting_hook(entry: Entry) -> Iterator[str]:
    yield "DrtVkBuffer *target = drt_vk_get_buffer(commandBuffer);"
    yield "if (target->recording)"
    yield f"    drt_vk_{entry.role}(&target->recording->bound);"
    yield f"target->device->vk.{entry.call};"


def write_header(entries: list[Entry]) -> Iterator[str]:
    yield "#pragma once\n"
    yield '#include "backends/vulkan/supplement.h"\n#include "engine/agent/recording.h"\n'
    for level, is_device_level in (("Instance", False), ("Device", True)):
        members = (
            entry.prototype(f"(VKAPI_PTR *{entry.member})") + ";"
            for entry in entries
            if entry.is_device_level == is_device_level
        )
        yield block("typedef struct {", members, f"}} DrtVk{level}Table;")
    ids = (f"DRT_VK_{entry.member}," for entry in entries if entry.has_id)
    first = "enum {\n    DRT_VK_BEFORE_FIRST = DRT_COMMAND_FIRST_OWN - 1,"
    yield block(first, ids, "    DRT_VK_PAST_LAST\n};")
    yield from (f"{entry.prototype(entry.hook)};" for entry in entries if entry.role == "hook")
    yield "\n/* A table of these ends with one that has no name. */"
    yield block("typedef struct {", ["uint64_t value;", "const char *name;"], "} DrtVkName;")
    yield from (f"extern const DrtVkName drt_vk_{name}_names[];" for name, _, _ in NAME_TABLES)


def write_hooks(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        if entry.role == "generated":
            body = gpu_hook(entry)
        elif entry.role in GPU_ROLES:
            listing = entry.prototype(f"list_{entry.member}", has_names=True)
            yield block(f"__attribute__((noinline)) static {listing}\n{{", gpu_hook(entry), "}")
            body = quick_hook(entry)
        elif entry.role.startswith("cpu_"):
            body = cpu_hook(entry)
        elif entry.role.startswith("forget_"):
            body = forgetting_hook(entry)
        else:
            continue
        yield block(f"static {entry.prototype(entry.hook, has_names=True)}\n{{", body, "}")


def write_source(entries: list[Entry], registry: Registry) -> Iterator[str]:
    yield '#include "backends/vulkan/arguments.h"\n#include "backends/vulkan/tables.h"\n'
    yield from write_hooks(entries)

    procs = []
    for entry in entries:
        hook = "NULL" if entry.role == "call" else f"(PFN_vkVoidFunction)drt_vk_{entry.member}"
        owner = "DrtVkDeviceTable" if entry.is_device_level else "DrtVkInstanceTable"
        where = f"offsetof({owner}, {entry.member}), {str(entry.is_device_level).lower()}"
        is_exact = entry.role == "call" and entry.name.endswith(("EXT", "KHR"))
        names = {entry.name} if is_exact else registry.names_of(entry.name)
        procs += [(name, f"{hook}, {where}") for name in names]
    yield table("DrtVkProc", "drt_vk_proc", [f'{{"{n}", {rest}}}' for n, rest in sorted(procs)])

    commands = (f'{{"{e.name}", {e.signature}}},' for e in entries if e.has_id)
    yield block("const DrtCommand drt_vk_commands[] = {", commands, "};")
    yield table("char *const", "drt_vk_extension", [f'"{e}"' for e in sorted(registry.extensions)])

    edited = {"VkDeviceCreateInfo", "VkSubmitInfo", "VkPresentInfoKHR"}
    edited |= {"VkGraphicsPipelineCreateInfo", "VkComputePipelineCreateInfo", "VkBufferCreateInfo"}
    chained = registry.structures_extending(edited)
    sizes = [f"{{{stype}, sizeof({name})}}" for name, stype in chained]
    sizes += [
        f"{{(VkStructureType){stype}, sizeof(VkBaseInStructure) + {4 * words}}}"
        for stype, words in registry.newer_structures.items()
    ]
    yield table("DrtVkStructure", "drt_vk_structure", sizes)

    for name, enum, affixes in NAME_TABLES:
        rows = (f'{{{v}, "{re.sub(affixes, "", v)}"}},' for v in registry.values_of(enum))
        yield block(f"const DrtVkName drt_vk_{name}_names[] = {{", [*rows, "{0},"], "};")


def main() -> None:
    vk_xml, supplement, commands, folder = map(Path, sys.argv[1:])
    registry = Registry(vk_xml, supplement)
    entries = [parse_entry(line, registry) for line in read_lines(commands)]
    notice = "/* Generated by generate.py from commands.txt. */\n"
    (folder / "dispatch.h").write_text(notice + "\n".join(write_header(entries)) + "\n")
    (folder / "dispatch.c").write_text(notice + "\n".join(write_source(entries, registry)))


if __name__ == "__main__":
    main()
