/* Sessions that are made in one go rather than recorded: copies, and other tools' logs.
 *
 * Any thread. */
#pragma once

#include "engine/session/session.h"
#include "engine/session/writer.h"

/* It ends with drt_writer_finish(), unless it fails. */
typedef bool (*DrtSessionFill)(DrtWriter *writer, void *data, GError **error);

/* The file takes its name only once it is complete. */
bool drt_session_make(const char *path, bool replace, DrtSessionFill fill, void *data,
                      GError **error);

/* A session that stands for the log at log_path. Its own file is gone when this returns. */
DrtSession *drt_session_open_made(const char *log_path, DrtSessionFill fill, void *data,
                                  GError **error);

/* What is not known is NULL. */
typedef struct {
    const char *tool;
    const char *date;
    const char *system;
    const char *kernel;
    const char *processor;
} DrtOrigin;

/* Marks the session as imported, and replaces the description of this machine. */
void drt_writer_set_origin(DrtWriter *self, const DrtOrigin *origin);
