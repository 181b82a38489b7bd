// How a material writes the G-buffer.
#include "object.glsl"

layout(location = 0) in vec3 local;
layout(location = 1) in vec3 world;
layout(location = 0) out vec4 out_albedo;
layout(location = 1) out vec4 out_normal;

vec3 facet_normal() { return normalize(cross(dFdy(world), dFdx(world))); }

// From 0 to 1 around the object's axis.
float around() { return atan(local.z, local.x) / 6.283185 + 0.5; }

void write_surface(vec3 albedo, vec3 normal, float gloss, float glow)
{
    out_albedo = vec4(sqrt(albedo), glow);
    out_normal = vec4(normal * 0.5 + 0.5, gloss);
}
