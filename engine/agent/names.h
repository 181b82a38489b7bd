/* The names that a program gives its objects, which it may change at any time. Any thread. */
#pragma once

#include "engine/agent/stream.h"

/* `object` is any key that is unique among the living objects. NULL or "" removes the name. */
void drt_stream_set_name(DrtStream *stream, uint64_t object, const char *name);
/* Copies the name, or "". */
void drt_stream_get_name(DrtStream *stream, uint64_t object, char *name, size_t size_bytes);
/* Gives a submission the names that its objects have now, when all of them must still exist. */
void drt_stream_name_submission(DrtStream *stream, DrtSubmission *submission);
