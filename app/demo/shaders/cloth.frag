#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 color = fract(around() * 8.0) < 0.5 ? object.color : vec3(0.9, 0.8, 0.62);
    bool basket = local.y < 0.14;
    float burner = (1.0 - smoothstep(0.15, 0.55, local.y)) * (0.1 + 0.04 * sin(now() * 5.0));
    write_surface(basket ? vec3(0.16, 0.08, 0.03) : color, facet_normal(), 0.15,
                  basket ? 0.0 : burner);
}
