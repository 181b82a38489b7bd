#version 450
#extension GL_GOOGLE_include_directive : require
#include "work.glsl"

layout(location = 0) out vec4 color;

void main()
{
    color = work(fract(gl_FragCoord.xyxy * vec4(0.011, 0.013, 0.017, 0.019))) * 0.02;
}
