/* A log while it is imported: its text, the session that it goes into, and one sticky error.
 *
 * For the formats alone. One thread at a time. */
#pragma once

#include "engine/formats/import.h"
#include "engine/session/counter-writer.h"
#include "engine/session/made.h"

/* About four months: what is longer is no time, and sums of times are safe. */
#define DRT_LOG_MAX_NS 1e16

typedef struct {
    char *name;    /* for messages */
    char *program; /* as far as the file's name tells */
    char *date;    /* from the file's name, or else when it was last written */
    GString *head; /* the beginning of its text */
    DrtWriter *writer;
    uint64_t frames;
    uint32_t passes; /* how often the format reads it through; 1 unless it says otherwise */
    GError *error;

    const char *path;
    const DrtImportOptions *options;
    GCancellable *cancellable;
    GInputStream *file;
    GInputStream *text;
    const char *encoding; /* NULL for UTF-8 */
    int mark_bytes;       /* of the byte-order mark */
    int64_t size_bytes;
    uint32_t pass;
    uint32_t reads;
    char *buffer;
    GHashTable *ids; /* that were made of names */
} DrtLog;

void drt_log_init(DrtLog *self, const char *path, const DrtImportOptions *options,
                  GCancellable *cancellable);
void drt_log_clear(DrtLog *self);

/* Keeps the first fault. The text gives the cause and the next step, after the file's name. */
void drt_log_fail(DrtLog *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool drt_log_check(const DrtLog *self, GError **error);
void drt_log_add_note(DrtLog *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Begins a pass over the text. */
void drt_log_rewind(DrtLog *self);
/* The next piece, until the next call. It is empty at the end, and after a fault. */
const char *drt_log_read(DrtLog *self, size_t *size_bytes);

/* For a binary format, in place of those two: the whole file, mapped. NULL after a fault. */
GBytes *drt_log_map(DrtLog *self);
/* Tells how far the import has come, from 0 to 1. False once it has failed or was cancelled. */
bool drt_log_advance(DrtLog *self, double fraction);

/* A counter of a log's rows. The texts are untranslated. A duration is averaged over frames, and
 * anything else over time. */
typedef struct {
    const char *id;
    const char *name;
    const char *group;
    const char *description;
    DrtUnit unit;
} DrtLogCounter;

/* Returns its number for samples. */
uint32_t drt_log_add_counter(DrtLog *self, uint32_t stream, const char *source,
                             const DrtLogCounter *counter);

/* As drt_counter_make_id(), but always valid and never the same twice: "Hits" and "Hits %" are two
 * counters, and the second gets "_2". */
void drt_log_make_counter_id(DrtLog *self, const char *prefix, const char *name, char *id,
                             size_t id_bytes);

/* The frames of a stream that has only frame times. */
typedef struct {
    uint32_t stream;
    uint32_t count;
    int64_t start_ns; /* of the last one */
    int64_t end_ns;
    uint32_t gaps;
} DrtLogFrames;

/* A frame is exactly as long as the log says. It follows the last one, unless the log's clock (NaN
 * without one) has it start later by more than slack_ns. gpu_busy_ns may be NaN too. */
void drt_log_add_frame(DrtLog *self, DrtLogFrames *frames, double duration_ns, double clock_ns,
                       double slack_ns, double gpu_busy_ns);

/* Says how many rows had no frame time, if any. */
void drt_log_note_empty_rows(DrtLog *self, uint64_t count);
