/* The palette as people see it who lack one kind of cone, and the contrast of text on it. */
#include "widgets/paint/palette.h"

#include <math.h>

/* In CIE 1976 units, of which about 2.3 can just be seen. */
#define MIN_DISTANCE 12
/* WCAG's level AA for text. */
#define MIN_TEXT_CONTRAST 4.5

typedef struct {
    double of[3];
} Vector;

/* On linear RGB: Machado, Oliveira and Fernandes (2009), at full severity. */
static const struct {
    const char *name;
    double matrix[3][3];
} visions[] = {
    {"normal", {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {"protanopia",
     {{0.152286, 1.052583, -0.204868},
      {0.114503, 0.786281, 0.099216},
      {-0.003882, -0.048116, 1.051998}}},
    {"deuteranopia",
     {{0.367322, 0.860646, -0.227968},
      {0.280085, 0.672501, 0.047413},
      {-0.011820, 0.042940, 0.968881}}},
    {"tritanopia",
     {{1.255528, -0.076749, -0.178779},
      {-0.078411, 0.930809, 0.147602},
      {0.004733, 0.691367, 0.303900}}},
};

/* Each row is divided by the white point's. */
static const double to_xyz[3][3] = {
    {0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}};

static Vector apply(const double matrix[3][3], Vector vector)
{
    Vector result = {0};
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++)
            result.of[row] += matrix[row][i] * vector.of[i];
        result.of[row] = CLAMP(result.of[row], 0, 1);
    }
    return result;
}

static Vector see(DrtColor color, size_t vision)
{
    Vector linear = {{color.red, color.green, color.blue}};
    for (double *value = linear.of; value < linear.of + 3; value++)
        *value = *value <= 0.04045 ? *value / 12.92 : pow((*value + 0.055) / 1.055, 2.4);
    return apply(to_xyz, apply(visions[vision].matrix, linear));
}

static double bend(double value)
{
    return value > 0.008856 ? cbrt(value) : 7.787 * value + 16.0 / 116;
}

static double get_distance(Vector a, Vector b)
{
    double x = bend(a.of[0]) - bend(b.of[0]);
    double y = bend(a.of[1]) - bend(b.of[1]);
    double z = bend(a.of[2]) - bend(b.of[2]);
    return hypot(116 * y, hypot(500 * (x - y), 200 * (y - z)));
}

/* Of any two hues, grey among them. */
static double get_least_distance(const DrtPalette *palette, DrtTone tone, size_t vision)
{
    double least = INFINITY;
    for (uint32_t a = 0; a <= DRT_HUE_COUNT; a++) {
        for (uint32_t b = 0; b < a; b++)
            least = fmin(least, get_distance(see(drt_palette_fill(palette, a, tone), vision),
                                             see(drt_palette_fill(palette, b, tone), vision)));
    }
    return least;
}

static void test_distinct(void)
{
    for (int dark = 0; dark < 2; dark++) {
        const DrtPalette palette = drt_palette_new(dark);
        for (size_t vision = 0; vision < G_N_ELEMENTS(visions); vision++) {
            double least = fmin(get_least_distance(&palette, DRT_TONE_STRONG, vision),
                                get_least_distance(&palette, DRT_TONE_SOLID, vision));
            g_test_message("%s, %s: %.1f", dark ? "dark" : "light", visions[vision].name, least);
            g_assert_cmpfloat(least, >=, MIN_DISTANCE);
            g_assert_cmpfloat(
                get_distance(see(palette.accent, vision), see(palette.warning, vision)), >=,
                MIN_DISTANCE);
        }
    }
}

static void test_legible(void)
{
    for (int dark = 0; dark < 2; dark++) {
        const DrtPalette palette = drt_palette_new(dark);
        const double ink = see(palette.foreground, 0).of[1] + 0.05;
        for (uint32_t hue = 0; hue <= DRT_HUE_COUNT; hue++) {
            const double fill =
                see(drt_palette_fill(&palette, hue, DRT_TONE_STRONG), 0).of[1] + 0.05;
            g_assert_cmpfloat(fmax(ink / fill, fill / ink), >=, MIN_TEXT_CONTRAST);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/colours/distinct", test_distinct);
    g_test_add_func("/colours/legible", test_legible);
    return g_test_run();
}
