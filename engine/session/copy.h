/* Saves a copy of a session, live or not: whole, or one stream's range of frames.
 *
 * The copy is a new file that is filled row by row, so what is left out leaves no trace. It takes
 * its name only once it is complete. The session's thread: open a session just for a long copy. */
#pragma once

#include "engine/session/session.h"

typedef struct {
    /* With a frame_count, only these frames of this stream. They are numbered anew from 0, and keep
     * their times. */
    uint32_t stream;
    uint32_t first_frame;
    uint32_t frame_count;

    bool without_shaders; /* their code, and all that the driver made of it */
    bool replace;         /* an existing file, but never the session itself */

    void (*progress)(double fraction, void *data); /* may be NULL; on the calling thread */
    void *progress_data;
} DrtCopyOptions;

bool drt_session_save_copy(DrtSession *self, const char *path, const DrtCopyOptions *options,
                           GCancellable *cancellable, GError **error);

/* Saves what is intact of a file that gives DRT_SESSION_ERROR_CUT_SHORT or _DAMAGED, and leaves
 * that file as it is. The options name no range. Any thread. */
bool drt_session_salvage(const char *cut_path, const char *path, const DrtCopyOptions *options,
                         GCancellable *cancellable, GError **error);
