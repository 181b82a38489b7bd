#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"

layout(location = 0) in vec3 position;

void main()
{
    vec4 cascade = frame.cascades[object.cascade];
    vec3 p = sun_space(place(position));
    gl_Position = vec4((p.xy - cascade.xy) / cascade.z, p.z, 1.0);
}
