#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec3 position;
layout(location = 0) out vec3 local;
layout(location = 1) out vec3 world;

void main()
{
    local = position;
    world = place(position);
    gl_Position = project(world);
}
