/* The doctor's examinations. Private to engine/doctor. Any thread. */
#pragma once

#include "engine/doctor/doctor.h"
#include "engine/record/apis.h"

/* As drt_checks_add(), but it frees the check's detail, remedy and command. */
void drt_checks_take(GPtrArray *checks, DrtCheck check);

/* Sets the detail and the remedy from a message whose first sentence is the cause. */
void drt_check_explain(DrtCheck *check, const char *message);

/* As an API's checkup program describes it. */
typedef struct {
    const DrtApi *api;
    char *name;
    char *driver;
    char *version;
    gboolean is_software;
    guint queue_families;
    guint timed_families;
    char *tick_ns;
    gboolean can_calibrate;
} DrtExaminedDevice;

/* The loader, the drivers and the agent, for each API and architecture. Returns an array of the
 * DrtExaminedDevices that this machine's own architecture finds. */
GArray *drt_examine_architectures(GPtrArray *checks, GCancellable *cancellable);

/* Access to the GPUs, and each one's timestamps and counters. */
void drt_examine_hardware(GPtrArray *checks, const GArray *devices, GCancellable *cancellable);

typedef enum {
    DRT_PACKAGE_COMPILER_32,
    DRT_PACKAGE_SSH,
    DRT_PACKAGE_COUNT
} DrtPackage;

/* Both give what installs it on this distribution, or NULL if that is not known. The second is for
 * the API's drivers. */
char *drt_package_dup_command(DrtPackage package);
char *drt_api_dup_install_command(const DrtApi *api, gboolean with_loader, gboolean is_32_bit);
