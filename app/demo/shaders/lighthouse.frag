#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 normal = facet_normal();
    bool red = fract(local.y * 3.2) > 0.5 || local.y > 0.78;
    if (local.y > 0.82 && local.y < 0.91)
        write_surface(vec3(1.0, 0.72, 0.35), normal, 0.0,
                      0.65 + 0.35 * sin(around() * 12.566 + now() * 2.0));
    else
        write_surface(red ? object.color : vec3(0.85), normal, 0.3, 0.0);
}
