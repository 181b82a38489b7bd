"""Writes the stand-in loader's functions, each of which jumps through its table.

Usage: forward.py COMPILER... > forwards.c
"""

import re
import subprocess
import sys

HEADER = '#include "backends/opencl/loader/loader.h"\n'


def get_name(parameter: str) -> str:
    """Of a pointer to a function too."""
    found = re.search(r"\(\s*\*\s*(\w+)\s*\)|(\w+)\s*(\[\w*\])?\s*$", parameter)
    assert found, parameter
    return found[1] or found[2]


def list_arguments(parameters: str) -> list[str]:
    flat = re.sub(r"\)\s*\([^()]*\)", ")", parameters)
    return [] if flat.strip() == "void" else [get_name(each) for each in flat.split(",")]


def main() -> None:
    command = [*sys.argv[1:], "-E", "-P", "-x", "c", "-"]
    text = subprocess.check_output(command, input=HEADER, text=True)
    table = text[text.index("struct _cl_icd_dispatch {") :].partition("}")[0]
    entries = set(re.findall(r"(\w+);", table))
    declared = re.findall(r"extern\s+([\w\s*]+?)\s*\b(cl[A-Z]\w+)\s*\(([^;]*)\)\s*;", text)
    functions = {name: (result, " ".join(rest.split())) for result, name, rest in declared}
    names = sorted(entries & functions.keys())

    print(HEADER)
    for name in names:
        result, parameters = functions[name]
        call = f"drt_cl_get_table()->{name}({', '.join(list_arguments(parameters))})"
        print(f"DRT_CL_EXPORTED {result} {name}({parameters})")
        print(f"{{\n    {'' if result == 'void' else 'return '}{call};\n}}\n")
    print("const DrtClEntry drt_cl_entries[] = {")
    for name in names:
        print(f'    {{"{name}", offsetof(cl_icd_dispatch, {name})}},')
    print("    {0},\n};")


if __name__ == "__main__":
    main()
