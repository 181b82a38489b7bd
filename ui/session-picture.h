/* A picture of a stretch of a session: its timeline, or graphs. On the session's thread. */
#pragma once

#include "ui/session-scene.h"
#include "widgets/paint/picture.h"

typedef enum {
    DRT_SUBJECT_TIMELINE, /* with the pinned graphs */
    DRT_SUBJECT_FRAME_TIMES,
    DRT_SUBJECT_GRAPHS,  /* all that are ticked */
    DRT_SUBJECT_COUNTER, /* the board's first entry; the others follow */
} DrtSubject;

typedef struct {
    uint32_t stream;
    guint subject;
    DrtCounterBoard *board; /* may be NULL */
    DrtHues *hues;
    DrtPicture picture; /* without its scene and figures */
} DrtSessionPicture;

gboolean drt_session_picture_write(const DrtSessionPicture *self, DrtSession *session,
                                   GOutputStream *out, GCancellable *cancellable, GError **error);
