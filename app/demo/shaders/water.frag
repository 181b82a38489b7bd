#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

void main()
{
    float range = distance(world, frame.eye.xyz);
    vec2 slope = vec2(0.0);
    int waves = samples(7);
    for (int i = 0; i < waves; i++) {
        vec2 heading = normalize(disc(i, waves, 0.4));
        float frequency = 0.45 + 2.2 * float(i) / float(waves);
        float phase = dot(heading, world.xz + slope * 2.0) * frequency + now() * sqrt(frequency);
        slope += heading * cos(phase) / (1.0 + range * frequency * 0.012);
    }
    slope *= 0.13 / sqrt(float(waves));
    float shallow = 1.0 - smoothstep(38.0, 66.0, length(world.xz));
    vec3 color = mix(vec3(0.004, 0.04, 0.09), vec3(0.02, 0.27, 0.30), shallow);
    write_surface(color, normalize(vec3(slope.x, 1.0, slope.y)), 1.0, 0.0);
}
