// The object being drawn: ObjectConstants in scene.h.
#include "common.glsl"

layout(push_constant) uniform Object {
    vec3 position;
    float turn;
    vec3 scale;
    float sway;
    vec3 color;
    uint seed;
    uint cascade;
} object;

vec3 place(vec3 local)
{
    vec3 p = local * object.scale;
    float c = cos(object.turn), s = sin(object.turn);
    p.xz = mat2(c, s, -s, c) * p.xz;
    p.x += object.sway * p.y * local.y * sin(now() * 1.7 + object.position.x * 0.3);
    return p + object.position;
}
