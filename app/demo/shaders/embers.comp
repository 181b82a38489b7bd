#version 450
#extension GL_GOOGLE_include_directive : require
#include "particle.glsl"

layout(local_size_x = 64) in;
layout(binding = 1, std430) buffer Particles { Particle particles[]; };

void main()
{
    uint id = gl_GlobalInvocationID.x;
    Particle p = particles[id];
    if (p.lives == 0u || p.age >= 1.0) {
        vec3 dice = vec3(random(uvec2(id, p.lives * 3u + 1u)), random(uvec2(id, p.lives * 3u + 2u)),
                         random(uvec2(id, p.lives * 3u + 3u)));
        float radius = 42.0 * sqrt(dice.x), angle = dice.y * 6.283;
        // The first generation starts in mid-flight.
        p.age = p.lives == 0u ? dice.z : 0.0;
        p.position = vec3(cos(angle) * radius, 14.0 - radius * 0.3 + p.age * 9.0, sin(angle) * radius);
        p.velocity = vec3(0.0, 0.8, 0.0);
        p.lives++;
    }

    int steps = samples(4);
    float step_s = frame.forward.w / float(steps);
    for (int i = 0; i < steps; i++) {
        vec2 at = p.position.xz * 0.08 + p.position.y * 0.1;
        vec3 wind = vec3(noise(at) - 0.5, 0.22, noise(at + 31.0) - 0.5) * 4.0;
        p.velocity += (wind - p.velocity) * step_s;
        p.position += p.velocity * step_s;
    }
    p.age += frame.forward.w * 0.1;
    particles[id] = p;
}
