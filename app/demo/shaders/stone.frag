#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    float grain = fractal(world.xz * 2.0 + world.y, samples(6));
    write_surface(object.color * (0.5 + grain), facet_normal(), 0.1, 0.0);
}
