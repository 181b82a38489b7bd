/* Reads the discrete counters' values of single events, and their totals for passes.
 *
 * Reading happens between drt_session_begin() and drt_session_end(), on the session's thread. */
#pragma once

#include "engine/session/series.h"

typedef struct DrtValueReader DrtValueReader;

/* It keeps each queue's last block, so reading in order decodes each once. */
DrtValueReader *drt_value_reader_new(DrtSession *session, uint32_t stream);
void drt_value_reader_free(DrtValueReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DrtValueReader, drt_value_reader_free)

/* For `count` events of a track from first_index, sets what values there are in columns[number],
 * from `offset` on. There are DRT_FIRST_STREAMING_NUMBER columns, NULL where not wanted. */
void drt_value_reader_read(DrtValueReader *self, uint32_t track, uint64_t first_index,
                           uint32_t count, double *const *columns, size_t offset);

/* A sample is one execution of the pass, in the frames that rankings cover. */
DrtSampleTotal drt_session_read_pass_values(DrtSession *session, uint32_t stream, uint32_t pass,
                                            uint32_t number);

/* For events in pre-order, stride_bytes apart: the area of the pass that each is in, or the sum of
 * the passes that it holds; NaN where there is none, or where not all of them are listed. */
void drt_count_pixels(const DrtEvent *events, size_t stride_bytes, uint32_t count, double *pixels);
