#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// Something that costs the same for every pixel.
void main()
{
    vec2 z = uv;
    for (int i = 0; i < 64; i++)
        z = sin(z.yx * 1.7 + uv);
    color = vec4(z * 0.5 + 0.5, 0.5, 1.0);
}
