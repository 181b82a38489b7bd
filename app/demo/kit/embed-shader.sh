#!/bin/sh
# Usage: embed-shader.sh GLSLANG SOURCE HEADER [OPTION...]
# Compiles sky.frag to a header that defines the array sky_frag. Meson cannot spell that name.
glslang=$1 source=$2 header=$3
shift 3
name=$(basename "$source" | tr .- __)
exec "$glslang" --quiet -V --vn "$name" --depfile "$header.d" -o "$header" "$@" "$source"
