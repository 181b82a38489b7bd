#version 450

/* As DrtVkOverlayConstants and DrtVkEncoding. */
layout(push_constant) uniform Constants {
    ivec2 origin;
    int width;
    int encoding;
    float white;
};
const int LINEAR = 1;
const int PQ = 2;

layout(binding = 0, std430) readonly buffer Picture {
    uint pixels[];
};

layout(location = 0) out vec4 colour;

vec4 decode_srgb(vec4 value)
{
    return mix(pow((value + 0.055) / 1.055, vec4(2.4)), value / 12.92,
               lessThan(value, vec4(0.04045)));
}

/* From BT.709 light, where 1 is 10,000 nits, to BT.2100's primaries and curve. */
vec3 encode_pq(vec3 light)
{
    const mat3 widen = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956);
    vec3 y = pow(widen * light, vec3(0.1593017578));
    return pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), vec3(78.84375));
}

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy) - origin;
    /* Helper invocations run outside the picture too. */
    colour = unpackUnorm4x8(pixels[clamp(at.y * width + at.x, 0, pixels.length() - 1)]).bgra;
    if (encoding == LINEAR) {
        /* Blending is then linear too, so less may show through for it to look the same. */
        vec4 light = decode_srgb(vec4(colour.rgb, 1 - colour.a));
        colour = vec4(light.rgb * white, 1 - light.a);
    } else if (encoding == PQ) {
        vec3 light = decode_srgb(colour / max(colour.a, 0.001)).rgb;
        colour.rgb = encode_pq(light * white) * colour.a;
    } else {
        colour.rgb *= white;
    }
}
