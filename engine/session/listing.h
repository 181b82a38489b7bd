/* The sessions in a folder, each summed up for a list.
 *
 * What was read of a finished session is kept in the user's cache folder for as long as the file
 * stays the same, so a listing opens only new and changed files. Any thread; it waits for the disk.
 * The result is immutable and may go to any thread. */
#pragma once

#include "engine/session/session.h"

#define DRT_SPARKLINE_POINTS 48

typedef struct {
    const char *path;
    uint64_t size_bytes; /* with any log beside it */
    int64_t time_s;      /* when it was recorded, or else last changed, since 1970 */
    /* Why it does not open, as a translated sentence; or NULL. With a problem, or while it is
     * pending, all below is empty. */
    const char *problem;
    bool is_pending; /* there was no time to read it yet */

    DrtSessionState state;
    const char *title; /* may be empty */
    const char *comment;
    const char *const *tags;
    const char *program;
    const char *arguments; /* between spaces, and cut if they are long */
    int64_t length_ns;

    /* Of its default stream. */
    const char *device;
    uint32_t frames;
    int64_t mean_frame_ns; /* may be unmeasured */
    /* The longest frame time of each part, in ms; NaN where a part has none. */
    float sparkline_ms[DRT_SPARKLINE_POINTS];
    uint32_t sparkline_count;
} DrtListedSession;

typedef struct {
    const DrtListedSession *sessions; /* the newest first, and the pending last */
    uint32_t count;
    uint32_t pending;
    uint64_t size_bytes; /* of them all */
    uint64_t free_bytes; /* on the folder's disk; 0 if unknown */
} DrtListing;

/* A folder that does not exist is empty. It opens no more files once patience_us has passed: show
 * the listing then, and ask again while some are pending. */
DrtListing *drt_listing_new(const char *folder, int64_t patience_us, GError **error);
DrtListing *drt_listing_ref(DrtListing *self);
void drt_listing_unref(DrtListing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtListing, drt_listing_unref)

/* Whether each word is in its title, command, device, tags, notes or file name, in any case. */
bool drt_listed_session_matches(const DrtListedSession *self, const char *words);
