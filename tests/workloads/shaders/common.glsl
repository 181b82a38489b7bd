layout(push_constant) uniform Push {
    uint seed;
    uint heavy_rounds;
} push;

// In integers, so that every run gives the same bits.
uint scramble(uint value, uint rounds)
{
    for (uint i = 0; i <= rounds; i++)
        value = (value ^ (value >> 15)) * 0x2c1b3c6du + i;
    return value ^ (value >> 13);
}

// A small triangle at a place that the key chooses, or one that covers the target.
vec4 place_corner(uint corner, uint key, bool covers)
{
    vec2 offset = vec2(corner & 1u, corner >> 1);
    vec2 origin = vec2(key & 63u, (key >> 8) & 63u) / 32.0 - 1.0;
    return vec4(covers ? offset * 4.0 - 1.0 : origin + offset / 8.0, 0.0, 1.0);
}
