/* What a back end implements to give streaming counters: values over time, read outside the
 * program. A source is a table of counters and a few functions.
 *
 * One instance is used by one thread at a time, which it may block; several instances of a source
 * may be in use at once. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/record/gpu.h"
#include "engine/record/source-data.h"

#define DRT_SOURCE_ERROR (drt_source_error_quark())
GQuark drt_source_error_quark(void);

typedef enum {
    DRT_SOURCE_ERROR_FAILED,
    DRT_SOURCE_ERROR_NEEDS_FILE, /* the message says where to get it, and `install` takes it */
} DrtSourceError;

#define DRT_SOURCE_STUCK _("It stopped answering. Look in the kernel’s log for a fault of the GPU.")

#define DRT_SOURCE_LOST _("Samples were lost before they could be read.")

#define DRT_SENSOR_PERIOD_NS INT64_C(100000000)

typedef enum {
    DRT_READING_LEVEL,    /* the value itself */
    DRT_READING_TOTAL,    /* a running total; the value is its growth in a second */
    DRT_READING_RATIO,    /* a ratio without its inputs, which cannot be averaged over samples */
    DRT_READING_CONSTANT, /* no counter, but a fact about the device for formulas */
    DRT_READING_COUNT,    /* what happened during a batch source's sample */
} DrtReading;

/* The texts are untranslated. A counter that means the same for every vendor gives its id alone,
 * and takes the rest from engine/record/common-counters.c. */
typedef struct {
    const char *id;
    const char *name;
    const char *group;
    const char *description;
    DrtUnit unit;
    uint32_t flags; /* DrtCounterFlags */
    DrtReading reading;
} DrtSourceCounter;

/* Rows of any type that begins with a DrtSourceCounter. Of the rows that have one id, in this
 * source and those after it, the first that the device offers is used. */
typedef struct {
    const void *rows;
    size_t row_bytes;
    uint32_t count;
} DrtSourceTable;

#define DRT_SOURCE_TABLE(rows)                                                                     \
    {                                                                                              \
        rows, sizeof *(rows), G_N_ELEMENTS(rows)                                                   \
    }

static inline const DrtSourceCounter *drt_source_table_get(const DrtSourceTable *table,
                                                           uint32_t row)
{
    return (const void *)((const char *)table->rows + row * table->row_bytes);
}

/* The values of the started rows, in their order, over a span of CLOCK_MONOTONIC. A source that
 * is not foreign may give NULL, for a span whose samples were lost. */
typedef void (*DrtSampleFunc)(int64_t start_ns, int64_t end_ns, const double *values, void *data);

/* For hardware that takes samples by itself. Such a source is slow to open, so it has a thread of
 * its own, and is opened only when the user asks for it. */
typedef struct {
    const char *id_prefix; /* of all its counters */
    /* The source's table with further rows that only the device knows. */
    DrtSourceTable (*get_table)(void *self);
    /* Whether these rows can be collected together. */
    gboolean (*fits)(void *self, const uint32_t *rows, uint32_t count);
    gboolean (*start)(void *self, const uint32_t *rows, uint32_t count, GError **error);
    /* Hands over what was sampled since the last call. After a failure it is stopped, and later
     * started again. */
    gboolean (*collect)(void *self, DrtSampleFunc take, void *data, GError **error);
    void (*stop)(void *self);

    /* These two may be NULL, and must be for a foreign source. */
    int64_t (*get_period_ns)(void *self); /* in place of the source's */
    /* An array of DrtFormulaFile: the counters that the device derives from its rows. Each file is
     * named as the group of the rows that it uses, and a session gets both once one of those has
     * been sampled. Opening such a source must not disturb an instance that is sampling. */
    const GArray *(*get_formulas)(void *self);
} DrtBatchSource;

/* An error's message is a sentence for the user: the cause, and the next step if there is one. */
typedef struct {
    const char *name;  /* for people, untranslated: "NVML" */
    const char *scope; /* untranslated: why it does not serve other devices */
    DrtSourceTable table;
    int64_t period_ns;
    gboolean is_foreign; /* it calls a vendor's library, which may crash */

    /* Whether it is meant for this GPU, without touching any. NULL serves all. */
    gboolean (*serves)(const DrtGpu *gpu);
    /* For a source that only some processes have. The others never list it. May be NULL. */
    gboolean (*serves_process)(pid_t pid);
    /* The GPU outlives the instance. The pid is 0 when counters are only being listed. */
    void *(*open)(const DrtGpu *gpu, pid_t pid, GError **error);
    void (*close)(void *self);
    /* If NULL, the device offers the rows that have a value in a first reading. */
    gboolean (*offers)(void *self, uint32_t row);

    /* One of these two. `read` is called once in each period, with a place for every row and all
     * values NaN. It fills in the wanted ones that it can, even when it fails for others. */
    gboolean (*read)(void *self, const gboolean *wanted, double *values, GError **error);
    const DrtBatchSource *batch;

    DrtInstallFunc install; /* may be NULL */
} DrtSource;

/* The CPU time and memory of the program's process. */
extern const DrtSource drt_process_source;
