"""Fills the man page in from the program's own help. Usage: TEMPLATE DRAWTIME OUTPUT"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

Option = tuple[str, str, str]  # its names, the placeholder of its value, and what it does


def ask(program: str, *arguments: str) -> str:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    command = [os.path.abspath(program), *arguments]
    return subprocess.check_output(command, env=environment, encoding="utf-8")


def escape(text: str) -> str:
    for plain, spelled in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("’", "'"), ("…", "...")):
        text = text.replace(plain, spelled)
    return text


def as_sentence(text: str) -> str:
    return escape(text if text.endswith(".") else text + ".")


def read_options(help_text: str) -> list[Option]:
    rows = re.findall(r"^  ((?:-., )?--[^ =]+)=?(\S*) +(.+)$", help_text, re.MULTILINE)
    return [row for row in rows if row[0] != "-h, --help"]


def describe(program: str, verb: str) -> list[str]:
    help_text = ask(program, verb, "--help")
    _, usage, _, summary, *_ = help_text.splitlines()
    lines = [f'.SS "{escape(usage.strip())}"', as_sentence(summary)]
    for names, placeholder, meaning in read_options(help_text):
        value = rf"=\fI{escape(placeholder)}\fR" if placeholder else ""
        lines += [".TP", rf"\fB{escape(names)}\fR{value}", as_sentence(meaning)]
    return lines


def main(template: str, program: str, output: str) -> None:
    verbs = re.findall(r"^  drawtime ([a-z]+) ", ask(program, "--help"), re.MULTILINE)
    built_s = float(os.environ.get("SOURCE_DATE_EPOCH", time.time()))
    values = {
        "DATE": time.strftime("%Y-%m-%d", time.gmtime(built_s)),
        "VERSION": ask(program, "--version").strip(),
        "COMMANDS": "\n".join(line for verb in verbs for line in describe(program, verb)),
    }
    text = Path(template).read_text("utf-8")
    Path(output).write_text(re.sub(r"@([A-Z]+)@", lambda name: values[name[1]], text), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
