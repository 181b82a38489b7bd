/* Changes what people add to a saved session: its title, tags, notes and marks. DrtSessionInfo has
 * them, and an open session sees a change at its next refresh.
 *
 * Each call is one transaction, which waits for the disk and touches nothing that was recorded. A
 * session that is still being recorded is refused with DRT_SESSION_ERROR_IN_USE; its marks go
 * through the recorder. Any thread. */
#pragma once

#include "engine/session/model.h"

#define DRT_MAX_TITLE_BYTES 1024 /* also of a tag, and of a mark's text */
#define DRT_MAX_COMMENT_BYTES (64 << 10)
#define DRT_MAX_TAGS 64
#define DRT_MAX_MARKS 100000

/* What is NULL stays as it is. Space around a title or a tag is dropped, as are empty and repeated
 * tags. */
typedef struct {
    const char *title;
    const char *comment; /* the user's notes */
    const char *const *tags;
} DrtAnnotations;

bool drt_session_annotate(const char *path, const DrtAnnotations *changes, GError **error);

/* Returns the new mark's id, or 0. */
uint64_t drt_session_add_mark(const char *path, int64_t time_ns, const char *text, GError **error);
bool drt_session_rename_mark(const char *path, uint64_t id, const char *text, GError **error);
bool drt_session_remove_mark(const char *path, uint64_t id, GError **error);
