/* Submit-to-display latency: from the last submit before a present until its image is shown.
 *
 * It reads between drt_session_begin() and drt_session_end(), on the session's thread. */
#pragma once

#include "engine/analysis/statistics.h"
#include "engine/session/session.h"

#define DRT_MAX_LATENCY_FRAMES 4096

/* Over `count` frames from `first`, as far as they exist and frame statistics take them. Of more
 * than DRT_MAX_LATENCY_FRAMES, that many are read, spread over the range. There are no samples
 * unless the driver has VK_KHR_present_wait and the program waits for the display's refresh. */
DrtDistribution drt_latency_read(DrtSession *session, const DrtStream *stream, uint32_t first,
                                 uint32_t count);
