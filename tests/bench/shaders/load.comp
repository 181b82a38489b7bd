#version 450
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(local_size_x = 64) in;
layout(binding = 0, std430) writeonly buffer Results { vec4 results[]; };

void main()
{
    uint slot = index * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    results[slot] = work(fract(float(slot) * vec4(0.011, 0.013, 0.017, 0.019)));
}
