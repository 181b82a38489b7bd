#version 450

layout(binding = 8) uniform sampler2D scene;
layout(binding = 9) uniform sampler2D bloom;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

float brightness_at(ivec2 offset)
{
    ivec2 texel = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(scene, 0) - 1);
    return sqrt(texelFetch(scene, texel, 0).g);
}

// Blurring along an edge hides its steps.
vec3 smoothed()
{
    float falling = brightness_at(ivec2(1, 1)) - brightness_at(ivec2(-1, -1));
    float rising = brightness_at(ivec2(1, -1)) - brightness_at(ivec2(-1, 1));
    vec2 edge = vec2(rising - falling, falling + rising);
    vec2 reach = 0.6 * edge / (length(edge) + 0.04) / vec2(textureSize(scene, 0));
    return 0.5 * (textureLod(scene, uv + reach, 0.0).rgb + textureLod(scene, uv - reach, 0.0).rgb);
}

void main()
{
    vec3 color = smoothed() + textureLod(bloom, uv, 0.0).rgb * 0.3;
    color *= 1.0 - 0.7 * dot(uv - 0.5, uv - 0.5);
    color = pow(1.0 - exp(-1.5 * color), vec3(1.2 / 2.2));
    out_color = vec4(color, 1.0);
}
