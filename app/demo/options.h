/* The demo's command line. */
#pragma once

#include "app/demo/plants.h"

typedef struct {
    int draws;
    int frames;
    double load;
    double occlusion_load;
    double wave_s;
    VkExtent2D size;
    gboolean headless;
    char *save_path;
    PlantOptions plants;
} DemoOptions;

/* Returns what is wrong, or NULL. */
char *options_parse(DemoOptions *options, int argc, char **argv);

/* The factor on the shaders' sample counts at a time. */
double options_get_load(const DemoOptions *options, double time_s);
