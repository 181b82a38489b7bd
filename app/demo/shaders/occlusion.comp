#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 4) uniform sampler2D normals;
layout(binding = 5) uniform sampler2D depths;
layout(binding = 6, rgba8) uniform writeonly image2D occlusion;

const float REACH = 1.8;

vec3 position_at(vec2 uv)
{
    vec2 size = vec2(textureSize(depths, 0));
    vec2 texel = clamp(floor(uv * size), vec2(0.0), size - 1.0);
    return view_ray((texel + 0.5) / size) * view_distance(texelFetch(depths, ivec2(texel), 0).r);
}

void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(occlusion))))
        return;
    vec2 uv = (vec2(texel) + 0.25) / vec2(imageSize(occlusion));
    vec3 centre = position_at(uv);
    vec3 normal = textureLod(normals, uv, 0.0).xyz * 2.0 - 1.0;
    vec2 spread = 0.5 * REACH / (length(centre) * vec2(frame.right.w, frame.up.w));

    float blocked = 0.0;
    int count = max(1, int(float(samples(6)) * frame.sun_up.w + 0.5));
    float turn = float((texel.x & 1) + 2 * (texel.y & 1)) * 1.571;
    for (int i = 0; i < count; i++) {
        vec3 offset = position_at(uv + disc(i, count, turn) * spread) - centre;
        float range = length(offset) + 0.05;
        blocked += max(dot(offset, normal) / range - 0.15, 0.0) *
                   (1.0 - smoothstep(REACH, REACH * 2.0, range));
    }
    imageStore(occlusion, texel, vec4(1.0 - 2.2 * blocked / float(count)));
}
