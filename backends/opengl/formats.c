#include "backends/opengl/formats.h"

#include "backends/opengl/arguments.h"

#define MAX_SIDE (1u << 16)
#define MAX_SAMPLES 64
#define MAX_LEVELS 17

typedef struct {
    uint32_t bits; /* 0 if they are not known */
    uint32_t width;
    uint32_t height;
} Block;

static Block get_compressed_block(const char *name)
{
    static const struct {
        const char *word;
        uint32_t bits;
    } families[] = {{"DXT1", 64},    {"RGTC1", 64}, {"LATC1", 64}, {"ETC1", 64},
                    {"R11_EAC", 64}, {"EAC", 128},  {"ETC2", 64},  {"DXT", 128},
                    {"RGTC", 128},   {"LATC", 128}, {"BPTC", 128}};
    const char *astc = strstr(name, "ASTC_");
    if (astc) {
        char *end = NULL;
        const uint32_t width = strtoul(astc + strlen("ASTC_"), &end, 10);
        const uint32_t height = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
        return width && height && *end != 'x' ? (Block){128, width, height} : (Block){0, 1, 1};
    }
    for (size_t i = 0; i < DRT_COUNT(families); i++) {
        if (strstr(name, families[i].word))
            return (Block){families[i].bits, 4, 4};
    }
    return (Block){0, 1, 1};
}

/* A name is parts like "RGB10", "A2" or "DEPTH24": some channels, and the bits of each. */
static uint32_t count_bits(const char *name)
{
    static const struct {
        const char *name;
        uint32_t bits;
    } whole[] = {
        {"RGB565", 16},
        {"RGBA", 32},
        {"BGRA", 32},
        {"SRGB_ALPHA", 32},
        {"RGB", 24},
        {"SRGB", 24},
        {"RG", 16},
        {"LUMINANCE_ALPHA", 16},
        {"RED", 8},
        {"ALPHA", 8},
        {"LUMINANCE", 8},
        {"INTENSITY", 8},
        {"DEPTH_STENCIL", 32},
        {"DEPTH_COMPONENT", 24},
    };
    for (size_t i = 0; i < DRT_COUNT(whole); i++) {
        if (!strcmp(name, whole[i].name))
            return whole[i].bits;
    }
    uint32_t bits = 0;
    for (const char *part = name; *part; part += strspn(part, "_")) {
        const char *letters = part + !strncmp(part, "SR", 2);
        const size_t length = strcspn(letters, "0123456789_");
        bits +=
            (strspn(letters, "RGBA") == length ? length : 1) * strtoul(letters + length, NULL, 10);
        part += strcspn(part, "_");
    }
    return bits;
}

int64_t drt_gl_get_image_bytes(const DrtGlImage *image)
{
    char name[64] = "";
    drt_gl_append_word(name, sizeof name, image->format);
    const Block block = strstr(name, "COMPRESSED") || strstr(name, "ETC1")
                            ? get_compressed_block(name)
                            : (Block){*name == '0' ? 0 : count_bits(name), 1, 1};
    if (!image->target || (image->width | image->height | image->depth) >= 2 * MAX_SIDE ||
        image->samples > MAX_SAMPLES)
        return 0;
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < DRT_MIN(image->levels, MAX_LEVELS); level++) {
        const uint32_t width = DRT_MAX(image->width >> level, !!image->width);
        const uint32_t height = image->target == GL_TEXTURE_1D_ARRAY
                                    ? image->height
                                    : DRT_MAX(image->height >> level, 1);
        const uint32_t depth =
            image->target == GL_TEXTURE_3D ? DRT_MAX(image->depth >> level, 1) : image->depth;
        blocks += (uint64_t)((width + block.width - 1) / block.width) *
                  ((height + block.height - 1) / block.height) * depth;
    }
    return (int64_t)(blocks * image->samples * ((block.bits + 7) / 8));
}
