#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 leaves = object.color * (0.55 + 0.8 * local.y);
    write_surface(local.y < 0.195 ? vec3(0.12, 0.07, 0.04) : leaves, facet_normal(), 0.0, 0.0);
}
