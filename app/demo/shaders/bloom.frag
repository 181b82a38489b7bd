#version 450

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Step { float threshold; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

// Four filtered taps blur on the way down the pyramid and on the way back up.
void main()
{
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec3 sum = textureLod(source, uv + texel, 0.0).rgb + textureLod(source, uv - texel, 0.0).rgb;
    texel.x = -texel.x;
    sum += textureLod(source, uv + texel, 0.0).rgb + textureLod(source, uv - texel, 0.0).rgb;
    out_color = vec4(max(sum * 0.25 - threshold, 0.0), 0.0);
}
