#version 450
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

void main()
{
    vec2 cell = vec2(index % 8, index / 8 % 8) / 7.0;
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(cell * (2.0 - size) - 1.0 + corner * size, 0.0, 1.0);
}
