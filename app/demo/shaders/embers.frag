#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(binding = 5) uniform sampler2D depths;
layout(location = 0) in vec2 corner;
layout(location = 1) in vec2 brightness_and_distance;
layout(location = 0) out vec4 out_color;

void main()
{
    float behind = view_distance(texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r);
    float visible = clamp(behind - brightness_and_distance.y, 0.0, 1.0);
    float core = max(1.0 - dot(corner, corner), 0.0);
    out_color = vec4(3.5, 1.5, 0.35, 0.0) * core * core * visible * brightness_and_distance.x;
}
