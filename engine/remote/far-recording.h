/* The far end of a recording: an ordinary recorder, whose session lies in the cache folder for as
 * long as it is written, and is mirrored over the link. The main thread. */
#pragma once

#include "engine/remote/link.h"

typedef struct DrtFarRecording DrtFarRecording;

/* The link is borrowed, and is told of any failure. NULL if the order makes no sense. */
DrtFarRecording *drt_far_recording_new(DrtLink *link, GVariant *order);
/* The program goes on running. */
void drt_far_recording_free(DrtFarRecording *self);

/* FALSE if the message makes no sense. */
gboolean drt_far_recording_obey(DrtFarRecording *self, DrtLinkType type, GVariant *body);
