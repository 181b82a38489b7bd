#version 450
#extension GL_GOOGLE_include_directive : require
#include "particle.glsl"

layout(binding = 1, std430) readonly buffer Particles { Particle particles[]; };
layout(location = 0) out vec2 corner;
layout(location = 1) out vec2 brightness_and_distance;

const vec2 CORNERS[3] = vec2[](vec2(-1.8, -1.0), vec2(1.8, -1.0), vec2(0.0, 2.0));

void main()
{
    Particle p = particles[gl_VertexIndex / 3];
    corner = CORNERS[gl_VertexIndex % 3];
    gl_Position = project(p.position + (frame.right.xyz * corner.x + frame.up.xyz * corner.y) * 0.17);
    brightness_and_distance = vec2(sin(min(p.age, 1.0) * 3.1415), gl_Position.w);
}
