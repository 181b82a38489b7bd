#include "common.glsl"

struct Particle {
    vec3 position;
    float age; // from 0 to 1
    vec3 velocity;
    uint lives;
};
