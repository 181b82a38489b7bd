/* Asks an API's drivers for their devices and discrete counters, through a program that writes an
 * agent's messages, so that a driver's crash is not ours. It blocks. Any thread. */
#pragma once

#include "engine/record/apis.h"
#include "engine/record/counter-checker.h"

#include <gio/gio.h>

typedef struct {
    DrtStreamMessage message;
    char *name;
    char *driver;
    DrtCatalogue *counters;
    GPtrArray *notes;
    uint32_t pass_count;
    GHashTable *planned; /* the ids in its plan */

    uint32_t stream;
    DrtCounterChecker checker;
    GPtrArray *ids; /* by number */
} DrtProbedDevice;

GPtrArray *drt_probed_devices_new(void);

/* Adds what a probe wrote. FALSE if that makes no sense. */
gboolean drt_probe_parse(const GByteArray *output, GPtrArray *devices, GPtrArray *notes);

/* Returns the DrtProbedDevices. If it also sets the error, they are those found before the fault.
 * Notes that are about no device go to `notes`. The variables, the choice (as for an agent) and the
 * cancellable may be NULL. */
GPtrArray *drt_probe_run(const DrtApi *api, const char *const *variables, const char *choice,
                         GPtrArray *notes, GCancellable *cancellable, GError **error);
