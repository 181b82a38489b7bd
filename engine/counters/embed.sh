#!/bin/sh
# Writes the C source that holds the shipped formula files given as arguments.
set -eu
echo '#include "engine/counters/catalogue.h"'
echo 'static const DrtFormulaFile files[] = {'
for file; do
    echo "{\"${file##*/}\","
    sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
    echo ', true},'
done
echo '};'
echo 'const DrtFormulaFile *drt_shipped_formulas(size_t *count)'
echo '{ *count = sizeof files / sizeof *files; return files; }'
