/* Turns a stream's ids into text, reading each once. What it returns lasts as long as it does.
 *
 * It reads between drt_session_begin() and drt_session_end(), on the session's thread. Once
 * detached it only recalls what it has read, from any thread. */
#pragma once

#include "engine/session/session.h"

typedef struct DrtNames DrtNames;

typedef struct {
    const char *name;
    const char *signature;
} DrtCommandName;

typedef struct {
    uint32_t id; /* the one that stands for all that proved to be the same pass */
    DrtColourKey colour;
    const char *name;
} DrtPassName;

DrtNames *drt_names_new(DrtSession *session, uint32_t stream);
void drt_names_detach(DrtNames *self);
void drt_names_free(DrtNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtNames, drt_names_free)

/* What is unknown has empty text. */
const char *drt_names_get_string(DrtNames *self, uint32_t id);
const DrtCommandName *drt_names_get_command(DrtNames *self, uint8_t id);
const DrtPassName *drt_names_get_pass(DrtNames *self, uint32_t id);

/* Its name, else "Pipeline N". NULL for id 0. */
const char *drt_names_get_pipeline(DrtNames *self, uint32_t id);

/* Its own name; else its pipeline's, for a run; else its command's, with the size for a pass. */
const char *drt_names_get_event(DrtNames *self, const DrtEvent *event);

/* "Render pass 1280×720" */
char *drt_name_unnamed_pass(const char *command, const DrtEvent *pass);
