#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 0) const uint variant = 0u;
layout(location = 0) flat in uvec2 key_and_rounds;
layout(location = 0) out vec4 colour;

// Faint, and blended by adding, so that every draw shows in the picture.
void main()
{
    uint pixel = uint(gl_FragCoord.x) + uint(gl_FragCoord.y) * 64u;
    uint bits = scramble(key_and_rounds.x + pixel + variant, key_and_rounds.y);
    colour = vec4(((uvec4(bits) >> uvec4(0, 8, 16, 24)) & 3u) + 1u) / 255.0;
}
