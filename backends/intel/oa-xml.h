/* A file of metric sets, as Mesa and IGT publish them: for each set its counters' equations, and
 * the registers that make the hardware count their inputs. Immutable: any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define DRT_OA_MAX_SETS 4096
#define DRT_OA_MAX_SET_COUNTERS 512
#define DRT_OA_MAX_SET_CONFIGS 64
#define DRT_OA_MAX_REGISTERS 16384 /* in one configuration */
#define DRT_OA_MAX_TEXT_BYTES 8192
#define DRT_OA_GUID_BYTES 36

/* No text is NULL, and each is one line. */
typedef struct {
    const char *symbol; /* in equations */
    const char *key;    /* for its id */
    const char *name;
    const char *description;
    const char *units;
    const char *type;
    const char *equation;
    const char *availability;
} DrtOaCounter;

typedef enum {
    DRT_OA_MUX,
    DRT_OA_BOOLEAN,
    DRT_OA_FLEX,
    DRT_OA_REGISTER_KINDS
} DrtOaRegisterKind;

typedef struct {
    uint32_t address;
    uint32_t value;
} DrtOaRegister;

typedef struct {
    DrtOaRegisterKind kind;
    const char *availability;
    GArray *registers; /* of DrtOaRegister */
} DrtOaConfig;

typedef struct {
    const char *symbol;
    const char *key;
    const char *chipset;
    const char *guid; /* valid */
    const char *format;
    GArray *counters; /* of DrtOaCounter */
    GArray *configs;  /* of DrtOaConfig */
} DrtOaSet;

typedef struct {
    GArray *sets; /* of DrtOaSet: at least one, and all of one chipset */
    GStringChunk *pool;
} DrtOaMetrics;

/* The error's message is the cause and the next step, to follow the file's name. */
DrtOaMetrics *drt_oa_metrics_parse(const char *bytes, size_t size_bytes, GError **error);
void drt_oa_metrics_free(DrtOaMetrics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtOaMetrics, drt_oa_metrics_free)

static inline const DrtOaSet *drt_oa_metrics_get(const DrtOaMetrics *self, guint index)
{
    return &g_array_index(self->sets, DrtOaSet, index);
}
