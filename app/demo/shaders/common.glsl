// What every shader may use: the frame's constants, the camera and noise.

const int CASCADES = 3;
const float NEAR = 1.0;

// FrameConstants in scene.h.
layout(binding = 0) uniform Frame {
    vec4 eye;     // w: time in seconds
    vec4 right;   // w: tangent of half the horizontal view angle
    vec4 up;      // w: the same, vertically
    vec4 forward; // w: seconds since the previous frame
    vec4 sun_right;
    vec4 sun_up;             // w: a further factor for ambient occlusion
    vec4 sun;                // towards it; w: the load, which scales sample counts
    vec4 cascades[CASCADES]; // xy: centre as the sun sees it; z: half size; w: usable radius
} frame;

float now() { return frame.eye.w; }
int samples(int usual) { return max(1, int(float(usual) * frame.sun.w + 0.5)); }

// The far plane is at infinity.
vec4 project(vec3 position)
{
    vec3 offset = position - frame.eye.xyz;
    float z = dot(offset, frame.forward.xyz);
    return vec4(dot(offset, frame.right.xyz) / frame.right.w,
                -dot(offset, frame.up.xyz) / frame.up.w, z - NEAR, z);
}

float view_distance(float depth) { return NEAR / max(1.0 - depth, 1e-6); }

// Reaches one unit along the camera's axis.
vec3 view_ray(vec2 uv)
{
    vec2 slope = (uv * 2.0 - 1.0) * vec2(frame.right.w, -frame.up.w);
    return frame.forward.xyz + frame.right.xyz * slope.x + frame.up.xyz * slope.y;
}

vec3 sun_space(vec3 position)
{
    return vec3(dot(position, frame.sun_right.xyz), dot(position, frame.sun_up.xyz),
                0.5 - dot(position, frame.sun.xyz) / 240.0);
}

float random(uvec2 seed)
{
    uint bits = seed.x * 0x9e3779b1u ^ seed.y * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0xc2b2ae3du;
    return float(bits >> 8) / 16777216.0;
}

float noise(vec2 at)
{
    uvec2 cell = uvec2(ivec2(floor(at)));
    vec2 blend = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(random(cell), random(cell + uvec2(1, 0)), blend.x),
               mix(random(cell + uvec2(0, 1)), random(cell + 1u), blend.x), blend.y);
}

float fractal(vec2 at, int octaves)
{
    float sum = 0.0, total = 1e-6, weight = 1.0;
    for (int i = 0; i < octaves; i++) {
        sum += noise(at) * weight;
        total += weight;
        weight *= 0.5;
        // Finer octaves could not be seen, and would overflow.
        at = (i < 10 ? 2.0 : 1.0) * mat2(0.8, 0.6, -0.6, 0.8) * at + 7.0;
    }
    return sum / total;
}

// Point i of count, spread evenly over the unit disc.
vec2 disc(int i, int count, float turn)
{
    float angle = float(i) * 2.39996 + turn;
    return vec2(cos(angle), sin(angle)) * sqrt((float(i) + 0.5) / float(count));
}
