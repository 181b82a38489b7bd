/* The APIs that this build has agents for, and how each one's agent gets into a program. The table
 * is app/'s, and is set before anything else, so the engine names none of them. Then any thread. */
#pragma once

#include "engine/record/paths.h"

/* Names the APIs whose agents a launch sets up, between commas. Without it, all are. */
#define DRT_ENV_APIS "DRAWTIME_APIS"

typedef enum {
    /* The API's loader searches a list of folders for manifests. It searches one of the user's own
     * too, so this alone can reach programs that Drawtime does not start. */
    DRT_ENTRY_MANIFEST,
    DRT_ENTRY_LAYER,   /* the API's loader opens a list of libraries */
    DRT_ENTRY_PRELOAD, /* the dynamic linker does, in every process */
} DrtEntry;

typedef enum {
    DRT_DEBIAN,
    DRT_FEDORA,
    DRT_ARCH,
    DRT_DISTRO_COUNT
} DrtDistro;

typedef struct {
    const char *name; /* "Vulkan" */
    const char *id;   /* "vulkan" */

    DrtEntry entry;
    const char *variable;        /* that holds the list, between colons */
    const char *usual_list;      /* what it means when it is unset; may be NULL */
    const char *flatpak_list;    /* the same in a Flatpak */
    const char *manifest_folder; /* under each of the list's folders, with both slashes */
    DrtWhere agent;              /* a manifest, or else the library */
    const char *companion;       /* another that this one opens from its own folder; may be NULL */
    /* Goes by the name of a loader that takes no layers, and calls that through the agent. It finds
     * it as an entry of LD_LIBRARY_PATH. May be left out. */
    DrtWhere stand_in;

    /* Programs, each of which may be left out. See probe.h and engine/doctor/architecture.c. */
    DrtWhere probe;
    DrtWhere checkup;
    DrtWhere checkup_32;

    /* For the doctor. */
    const char *const *driver_variables;           /* that can hide a driver; ended by NULL */
    const char *const *agent_variables;            /* that can keep the agent out; likewise */
    const char *driver_trial;                      /* a command that shows why a driver fails */
    const char *agent_trial;                       /* and why the agent is not loaded */
    const char *loader_packages[DRT_DISTRO_COUNT]; /* between spaces */
    const char *driver_packages[DRT_DISTRO_COUNT];
} DrtApi;

/* Ended by NULL, and borrowed for good. */
void drt_apis_set(const DrtApi *const *apis);
const DrtApi *const *drt_apis_get(void);

/* "Vulkan, OpenGL or OpenCL", translated. */
char *drt_apis_dup_names(void);
