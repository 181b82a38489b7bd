// WorkloadConstants in workload.h.
layout(push_constant) uniform Constants {
    uint index;
    float size; // of the triangle, in clip space
    uint cost;
};

// Makes the pipelines differ.
layout(constant_id = 0) const uint VARIANT = 0;

// Arithmetic in proportion to the cost, which no compiler can shorten.
vec4 work(vec4 value)
{
    for (uint i = 0; i < cost; i++)
        value = value * value.yzwx * 0.5 + (0.25 + 0.001 * float(VARIANT));
    return value;
}
