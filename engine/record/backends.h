/* The back ends of this build. Each main() in app/ sets them before anything else, so the recorder,
 * the survey and the window never name one. After that, any thread. */
#pragma once

#include "engine/record/gpu-users.h"
#include "engine/record/source.h"
#include "engine/record/tracer.h"
#include "engine/wire/message.h"

/* Holds a GPU's clocks steady. The recorder's thread calls it, except `prepare`. */
typedef struct {
    gboolean (*serves)(const DrtGpu *gpu);
    /* Changes the program's environment, in the manner of g_environ_setenv(), so that a driver that
     * sets the clocks itself chooses the same ones. */
    GStrv (*prepare)(GStrv environment);
    /* If the program's driver sets the clocks itself, and so must not be hindered: a sentence that
     * says so. Else NULL. */
    char *(*explain_driver_hold)(const char *driver, GStrv environment,
                                 gboolean has_hardware_counters);
    /* The clocks are as before after the release, and also if this process dies. */
    void *(*hold)(const DrtGpu *gpu, GError **error);
    void (*release)(void *hold);
} DrtClockControl;

/* Paints a stream's overlay from the live session. One thread calls it, which may wait. */
typedef struct {
    void *(*open)(const char *session_path, uint32_t stream); /* NULL to be asked again later */
    /* A whole PICTURE message for g_free(), but for its stream; or NULL if nothing has changed. */
    DrtMessageHeader *(*paint)(void *view, DrtCanvas canvas);
    void (*close)(void *view);
} DrtOverlayPainter;

typedef struct {
    const DrtSource *const *sources; /* ended by NULL; the earlier is preferred for an id */
    const DrtClockControl *clocks;   /* may be NULL */
    const char *root;                /* as in DrtGpu */
    /* main() calls drt_source_host_run_if_asked() and drt_gpu_finder_run_if_asked(), so foreign
     * code can run in processes of its own. */
    gboolean can_isolate;
    const DrtGpuFinder *const *finders; /* ended by NULL; may be NULL */
    const DrtOverlayPainter *overlay;   /* may be NULL */
    const DrtTracer *tracer;            /* may be NULL */
} DrtBackends;

/* It is borrowed for good. Until then there are no streaming counters. */
void drt_backends_set(const DrtBackends *backends);
const DrtBackends *drt_backends_get(void);
