/* The agent's settings: one table, from which parsing, help text and the layer manifest come.
 *
 * Constant tables and pure functions: any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From the finest to the coarsest. Users and sessions know these numbers. */
typedef enum {
    DRT_MODE_DRAWCALL,
    DRT_MODE_PIPELINE,
    DRT_MODE_RENDERPASS,
    DRT_MODE_COMMANDBUFFER,
    DRT_MODE_SUBMIT,
    DRT_MODE_FRAME,
    DRT_MODE_AUTO, /* no level of its own: passes, and every command in detail frames */
    DRT_MODE_COUNT
} DrtMode;

#define DRT_LEVEL_COUNT DRT_MODE_AUTO

typedef enum {
    DRT_SYNC_PRESENT,
    DRT_SYNC_SUBMIT,
    DRT_SYNC_NONE,
} DrtSync;

typedef enum {
    DRT_DELIMITER_PRESENT,
    DRT_DELIMITER_SUBMIT,
    DRT_DELIMITER_BOUNDARY, /* the program's own marks */
    DRT_DELIMITER_AUTO,
    DRT_DELIMITER_WAIT, /* no setting: what a compute API offers in place of presents */
    DRT_DELIMITER_COUNT
} DrtDelimiter;

/* Each takes in those before it. */
typedef enum {
    DRT_SHADERS_NONE,
    DRT_SHADERS_AUTO,
    DRT_SHADERS_KEEP,
    DRT_SHADERS_STATISTICS,
    DRT_SHADERS_ISA,
} DrtShaders;

typedef enum {
    DRT_SETTING_SAMPLING_MODE,
    DRT_SETTING_SYNC_MODE,
    DRT_SETTING_FRAME_DELIMITER,
    DRT_SETTING_PASS_BEGIN_END,
    DRT_SETTING_OVERLAY,
    DRT_SETTING_PERFORMANCE_QUERY,
    DRT_SETTING_BUDGET,
    DRT_SETTING_SHADERS,
    DRT_SETTING_INDIRECT_ARGUMENTS,
    DRT_SETTING_COUNT
} DrtSettingId;

typedef struct {
    const char *name;
    const char *label;
    const char *description;
    const char *aliases; /* other spellings, separated by spaces, or NULL */
} DrtSettingChoice;

/* A value is an index into the choices. A switch has the two choices "false" and "true". A number
 * has no choices, and its value is below choice_count. */
typedef struct {
    const char *name;
    const char *variable; /* in the environment */
    const char *label;
    const char *description;
    const DrtSettingChoice *choices;
    uint32_t choice_count;
    uint32_t default_value;
    bool is_switch;
} DrtSetting;

extern const DrtSetting drt_settings[DRT_SETTING_COUNT];

/* Whether text, in any letter case, is one of the lower-case words, separated by spaces. */
bool drt_is_among(const char *text, const char *words);

/* Takes a choice's name, alias or number, in any letter case. */
bool drt_setting_parse(DrtSettingId id, const char *text, uint32_t *value);

/* Writes a choice's name, or the number. */
void drt_setting_format(DrtSettingId id, uint32_t value, char *text, size_t size_bytes);

/* Writes "drawcall, pipeline, ... or frame", for messages. */
void drt_setting_list_choices(DrtSettingId id, char *text, size_t size_bytes);

static inline bool drt_setting_is_valid(uint32_t id, uint32_t value)
{
    return id < DRT_SETTING_COUNT && value < drt_settings[id].choice_count;
}

static inline const char *drt_mode_name(DrtMode mode)
{
    return drt_settings[DRT_SETTING_SAMPLING_MODE].choices[mode].name;
}
