/* A stream's allocations, buffers, images and acceleration structures: those alive at a time, those
 * that came or went in a span, and those that were left at the end.
 *
 * A span leaves out its start and takes in its end. What is not known is DRT_UNMEASURED. Load on
 * the session's thread. The results are immutable and may go to any thread. */
#pragma once

#include "engine/session/session.h"
#include "engine/wire/resource.h"

typedef struct {
    uint64_t count;
    uint64_t size_bytes;
} DrtAmount;

/* What happened in a short span, such as a hitch: the cost is that of the resources in it. */
typedef struct {
    DrtAmount created[DRT_RESOURCE_KINDS];
    DrtAmount destroyed[DRT_RESOURCE_KINDS];
    /* Of the largest new allocation: its name, else that of the largest new thing in it. May be
     * empty. */
    char largest_name[128];
    uint64_t largest_bytes;
} DrtTurnover;

/* Between drt_session_begin() and drt_session_end(). */
DrtTurnover drt_turnover_read(DrtSession *session, uint32_t stream, int64_t start_ns,
                              int64_t end_ns);

typedef enum {
    DRT_RESOURCES_ALIVE,       /* at the span's end */
    DRT_RESOURCES_CHANGED,     /* alive at only one of its two ends */
    DRT_RESOURCES_SHORT_LIVED, /* created and destroyed within it */
    DRT_RESOURCES_LEFT,        /* not destroyed in the whole session */
} DrtResourceSet;

typedef struct {
    DrtResourceSet set;
    int64_t start_ns;
    int64_t end_ns;
    uint32_t limit;     /* of those to list, which are the largest */
    uint32_t kinds;     /* to list: a bit for each, or 0 for all */
    const char *search; /* in the title, format or usage of those to list; may be NULL */
    uint64_t wanted;    /* the id of one that comes first however small it is, or 0 */
} DrtResourceQuery;

/* Sets the span to that of `count` frames from `first`, which exist. With a count of 0 it is the
 * stream's run, without the loading up to the end of its first frame, or the teardown after its
 * last. */
void drt_resource_query_set_frames(DrtResourceQuery *query, const DrtStream *stream, uint32_t first,
                                   uint32_t count);

/* Text may be empty. */
typedef struct {
    uint64_t id;
    DrtResourceKind kind;
    bool is_gone;      /* among the changed: it was destroyed, not created */
    const char *name;  /* the program's last for it */
    const char *title; /* that, or "Buffer 12" */
    const char *usage; /* of an allocation, its type of memory */
    const char *format;
    int64_t size_bytes;
    int64_t heap; /* its number */
    int64_t created_ns;
    int64_t destroyed_ns;
    uint32_t created_frame; /* DRT_NO_FRAME if it is older than the recording */
    uint32_t destroyed_frame;

    uint32_t width; /* these are 0 except in an image */
    uint32_t height;
    uint32_t depth;
    uint32_t layers;
    uint32_t levels;
    uint32_t samples;

    uint64_t parent; /* what it is bound to, or 0 */
    const char *parent_title;
    int64_t offset_bytes;
    DrtAmount contents;        /* those of the set that are bound to it */
    const char *largest_title; /* among them */
} DrtResource;

/* What it means that a resource was not destroyed. */
typedef enum {
    DRT_FATE_STILL_ALIVE,   /* the recording ended first, or goes on */
    DRT_FATE_ALIVE_AT_EXIT, /* the program's exit handlers, which are not seen, may have freed it */
    DRT_FATE_NEVER_FREED,   /* its device was destroyed */
} DrtFate;

/* Of more short-lived ones, only the first so many are summed and searched, until a session is
 * finished. */
#define DRT_MAX_SHORT_LIVED 50000

typedef struct {
    DrtResourceSet set;
    DrtFate fate;
    uint32_t last_frame;                  /* that ended; teardown comes after it */
    uint64_t count;                       /* of the whole set */
    bool is_partial;                      /* the sums lack some, past DRT_MAX_SHORT_LIVED */
    DrtAmount totals[DRT_RESOURCE_KINDS]; /* of the whole set; of the changed, the new ones */
    DrtAmount gone[DRT_RESOURCE_KINDS];   /* of the changed */
    const DrtResource *listed;            /* the wanted one, then the largest first */
    uint32_t listed_count;
    bool has_more; /* than the limit let it list */
} DrtResources;

DrtResources *drt_resources_load(DrtSession *session, uint32_t stream,
                                 const DrtResourceQuery *query, GError **error);
void drt_resources_unref(DrtResources *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtResources, drt_resources_unref)

/* The word in files: "allocation", "never-freed". */
const char *drt_resource_kind_name(DrtResourceKind kind);
const char *drt_fate_name(DrtFate fate);

/* Translated: "Buffer", "Never freed". */
const char *drt_resource_kind_get_label(DrtResourceKind kind);
const char *drt_fate_get_label(DrtFate fate);
/* Its name, or "Buffer 12". */
char *drt_resource_dup_title(DrtResourceKind kind, uint64_t id, const char *name);
/* Translated, in a few words: "1920×1080 D32_SFLOAT, 4 samples", "Holds Shadow map". */
char *drt_resource_dup_description(const DrtResource *resource);
/* Translated: "2 allocations (8.4 MB), 1 buffer (64 bytes)", or "nothing". */
char *drt_resources_dup_totals(const DrtResources *self);
