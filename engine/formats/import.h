/* Other tools' logs as sessions: MangoHud's and PresentMon's CSV, and VulkanProfiler's JSON.
 * docs/exchange.md says what is taken from each. A log is known by its content, is read in flat
 * memory, and is never changed.
 *
 * Any thread. */
#pragma once

#include "engine/session/session.h"

typedef struct {
    void (*progress)(double fraction, void *data); /* may be NULL; on the calling thread */
    void *progress_data;
    bool replace; /* an existing file, but never the log */
} DrtImportOptions;

/* Opens a session or a log. A log's session has no file that outlasts the call. */
DrtSession *drt_open_any(const char *path, GCancellable *cancellable, GError **error);
DrtSession *drt_open_any_full(const char *path, const DrtImportOptions *options,
                              GCancellable *cancellable, GError **error);

/* The session takes its name only once it is complete. */
bool drt_import(const char *log_path, const char *session_path, const DrtImportOptions *options,
                GCancellable *cancellable, GError **error);
