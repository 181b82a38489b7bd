#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 normal = facet_normal();
    float grain = fractal(world.xz * 0.25, samples(3));
    vec3 color = mix(vec3(0.07, 0.17, 0.03), vec3(0.28, 0.33, 0.07), grain);
    color = mix(vec3(0.30, 0.25, 0.22), color, smoothstep(0.66, 0.78, normal.y));
    color = mix(vec3(0.72, 0.58, 0.38), color, smoothstep(0.9, 1.5, world.y + grain * 0.8));
    color = mix(vec3(0.9), color, smoothstep(0.05, 0.2, world.y + 0.06 * sin(now() + grain * 9.0)));
    write_surface(color, normal, 0.0, 0.0);
}
