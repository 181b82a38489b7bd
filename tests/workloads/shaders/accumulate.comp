#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) buffer Results {
    uint results[];
};

void main()
{
    uint rounds = gl_NumWorkGroups.x == 61u ? push.heavy_rounds : 0u; // HEAVY_GROUPS
    uint key = push.seed + gl_GlobalInvocationID.x + gl_WorkGroupID.y * 7u + gl_WorkGroupID.z * 11u;
    atomicAdd(results[gl_LocalInvocationIndex], scramble(key, rounds));
}
