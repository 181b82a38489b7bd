/* A session's notes as one text. Main thread. */
#pragma once

#include "engine/session/session.h"

/* A line each. */
static inline char *dup_notes(DrtSession *session)
{
    const DrtSessionInfo *info = drt_session_get_info(session);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < info->note_count; i++)
        g_string_append_printf(text, "%s\n", info->notes[i].text);
    return g_string_free(text, FALSE);
}
