/* Gathers settings from the program, its settings files and its environment. Each call overrides
 * what came before. A bad value changes nothing, and is reported once for the process.
 *
 * A DrtConfig is used by one thread at a time; the warnings by any. */
#pragma once

#include "engine/wire/settings.h"

typedef struct {
    uint32_t values[DRT_SETTING_COUNT];
    uint32_t from_launch; /* a bit for each that a profiler's variable has set */
} DrtConfig;

void drt_config_init(DrtConfig *config);

/* In any letter case. DRT_SETTING_COUNT if there is none. */
DrtSettingId drt_config_find(const char *name);

/* `source` says where it came from. A name that is meant for Drawtime must be one of its own;
 * VulkanProfiler has others. Returns whether the value was taken. */
bool drt_config_set(DrtConfig *config, const char *name, const char *value, const char *source,
                    bool is_for_drawtime);

void drt_config_read_file(DrtConfig *config, const char *path);
/* The user's vk_layer_settings.txt, then the program folder's, the working folder's, and the one
 * that VK_LAYER_SETTINGS_PATH names. */
void drt_config_read_files(DrtConfig *config);
void drt_config_read_environment(DrtConfig *config);

/* Whether agents stay out of this process: on request, or because it only hosts the program that
 * the user is after. */
bool drt_is_bystander(void);

/* NULL past the last. */
const char *drt_config_get_warning(size_t index);
