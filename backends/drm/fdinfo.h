/* Reads what a DRM driver says about one open file in /proc/PID/fdinfo. Any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define DRT_MAX_DRM_ENGINES 16

/* Running totals. What the driver does not say is 0. */
typedef struct {
    char name[32];
    gboolean has_time;
    uint64_t busy_ns;
    uint64_t cycles;       /* busy for this client */
    uint64_t total_cycles; /* that went by, on the same clock */
    uint64_t capacity;     /* how many like engines the totals cover; at least 1 */
} DrtDrmEngine;

typedef struct {
    uint64_t id; /* the same for descriptors that share one open file */
    char pci_slot[16];
    DrtDrmEngine engines[DRT_MAX_DRM_ENGINES];
    uint32_t engine_count;
    gboolean has_memory;
    uint64_t resident_bytes;
    uint64_t local_bytes; /* the part of those in the GPU's own memory */
} DrtDrmClient;

/* FALSE if the text is not that of a DRM client with an id. */
gboolean drt_fdinfo_parse(const char *text, DrtDrmClient *client);

const DrtDrmEngine *drt_drm_client_find_engine(const DrtDrmClient *client, const char *name);
