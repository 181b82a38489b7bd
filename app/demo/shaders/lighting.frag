#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 2) uniform sampler2DArrayShadow shadows;
layout(binding = 3) uniform sampler2D albedos;
layout(binding = 4) uniform sampler2D normals;
layout(binding = 5) uniform sampler2D depths;
layout(binding = 7) uniform sampler2D occlusion;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

const vec3 SUNLIGHT = vec3(2.9, 1.7, 0.85);

vec3 sky(vec3 ray)
{
    float sunward = dot(ray, frame.sun.xyz) * 0.5 + 0.5;
    float height = max(ray.y, 0.0);
    vec3 horizon = mix(vec3(0.62, 0.36, 0.36), vec3(1.35, 0.62, 0.24), sunward * sunward);
    vec3 color = mix(vec3(0.05, 0.14, 0.38), horizon, exp(-height * 6.5));
    return color + SUNLIGHT * 0.25 * pow(sunward, 90.0);
}

vec3 add_clouds_and_sun(vec3 color, vec3 ray, int octaves)
{
    vec2 at = ray.xz / (max(ray.y, 0.0) + 0.1) * 1.1 + now() * 0.02;
    float cover = smoothstep(0.5, 0.8, fractal(at, octaves)) * smoothstep(0.0, 0.08, ray.y);
    float sunward = dot(ray, frame.sun.xyz);
    color += SUNLIGHT * 6.0 * smoothstep(0.9994, 0.9997, sunward);
    return mix(color, vec3(1.15, 0.62, 0.45) * (0.85 + 0.4 * sunward), cover * 0.8);
}

float sunlit(vec3 position, vec3 normal, int taps)
{
    vec2 flat_position = sun_space(position).xy;
    int level = CASCADES - 1;
    for (int i = CASCADES - 2; i >= 0; i--)
        if (distance(flat_position, frame.cascades[i].xy) < frame.cascades[i].w)
            level = i;
    vec4 cascade = frame.cascades[level];
    float texel = 1.0 / float(textureSize(shadows, 0).x);

    // Stepping off the surface keeps it from shadowing itself.
    vec3 p = sun_space(position + normal * cascade.z * texel * 4.0);
    vec2 at = (p.xy - cascade.xy) / cascade.z * 0.5 + 0.5;
    float lit = 0.0;
    for (int i = 0; i < taps; i++)
        lit += textureGrad(shadows, vec4(at + disc(i, taps, 0.0) * texel, level, p.z - 3e-4),
                           vec2(0.0), vec2(0.0));
    return distance(flat_position, cascade.xy) < cascade.w ? lit / float(max(taps, 1)) : 1.0;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(depths, texel, 0).r;
    bool is_sky = depth == 1.0;
    vec3 offset = view_ray(uv) * view_distance(depth);
    vec3 ray = normalize(offset);
    vec3 background = sky(ray);

    vec4 surface = texelFetch(albedos, texel, 0);
    vec4 finish = texelFetch(normals, texel, 0);
    vec3 albedo = surface.rgb * surface.rgb;
    vec3 normal = normalize(finish.xyz * 2.0 - 1.0);
    float gloss = finish.a;

    vec3 sun = SUNLIGHT * sunlit(frame.eye.xyz + offset, normal, is_sky ? 0 : samples(2));
    vec3 ambient = mix(vec3(0.20, 0.13, 0.11), vec3(0.24, 0.30, 0.48), normal.y * 0.5 + 0.5) *
                   textureLod(occlusion, uv + 0.5 / vec2(textureSize(depths, 0)), 0.0).r;
    vec3 color = albedo * (sun * max(dot(normal, frame.sun.xyz), 0.0) + ambient + surface.a * 14.0);

    vec3 mirrored = reflect(ray, normal);
    float fresnel = 0.03 + 0.97 * pow(clamp(1.0 + dot(ray, normal), 1e-4, 1.0), 5.0);
    float glint = pow(max(dot(mirrored, frame.sun.xyz), 1e-4), 8.0 + 240.0 * gloss * gloss);
    color = mix(color, sky(mirrored), fresnel * gloss) + sun * glint * gloss * gloss;
    color = mix(background, color, exp(-max(length(offset) - 35.0, 0.0) * 0.0012));

    vec3 clouded = add_clouds_and_sun(background, ray, is_sky ? samples(4) : 0);
    out_color = vec4(is_sky ? clouded : color, 1.0);
}
