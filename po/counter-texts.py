#!/usr/bin/env python3
"""Prints the names, groups and descriptions in the shipped formula files as C, for xgettext."""
import json
import re
import sys
from pathlib import Path

VALUE = re.compile(r'^(name|group|description) = (.*(?:\n +\S.*)*)', re.MULTILINE)

for path in map(Path, sys.argv[1:]):
    text = path.read_text(encoding='utf-8')
    for match in VALUE.finditer(text):
        line = text.count('\n', 0, match.start()) + 1
        print(f'/* Translators: the {match[1]} of a counter, or of a set of them. */')
        print('/* xgettext:no-c-format */')
        print(f'#line {line} "data/counters/{path.name}"')
        print(f'N_({json.dumps(" ".join(match[2].split()))});')
