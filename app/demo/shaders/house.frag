#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    vec3 normal = facet_normal();
    vec2 wall = vec2(around() * 8.0, local.y * floor(object.scale.y / object.scale.x * 1.2 + 0.5));
    vec2 pane = abs(fract(wall) - 0.5);
    float chance = random(uvec2(wall) + object.seed * 16u);

    if (local.y > 0.999) {
        vec3 tiles = mix(vec3(0.48, 0.11, 0.04), vec3(0.30, 0.10, 0.07), random(object.seed.xx));
        write_surface(tiles * (0.85 + 0.3 * fract(local.y * 14.0)), normal, 0.15, 0.0);
    } else if (pane.x < 0.2 && pane.y < 0.22 && local.y > 0.0) {
        bool lit = chance < 0.45;
        write_surface(lit ? vec3(1.0, 0.5, 0.14) : vec3(0.03, 0.04, 0.06), normal, 0.7,
                      lit ? 0.2 : 0.0);
    } else {
        float stain = fractal(wall * 2.0, samples(2));
        write_surface(object.color * (0.8 + 0.3 * stain), normal, 0.0, 0.0);
    }
}
