#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) flat out uvec2 key_and_rounds;

void main()
{
    bool heavy = gl_VertexIndex >= 3000; // HEAVY_VERTEX
    uint key = scramble(push.seed * 977u + gl_InstanceIndex * 31u + gl_VertexIndex / 3, 1u);
    key_and_rounds = uvec2(key, heavy ? push.heavy_rounds : 0u);
    gl_Position = place_corner(gl_VertexIndex % 3, key, heavy);
}
