#version 450

layout(constant_id = 0) const float SEED = 1.0;
layout(push_constant) uniform Constants { uint steps; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// One thin layer, whose cost rises with its steps.
void main()
{
    float density = uv.x * SEED;
    for (uint i = 0; i < steps; i++)
        density = sin(density * 3.0 + uv.y);
    color = vec4(density * 0.004);
}
