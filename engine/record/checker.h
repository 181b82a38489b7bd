/* Checks one stream's messages against what it has defined so far, and moves their times, in
 * place, to the session's clock.
 *
 * Each check returns NULL, or a phrase for what is wrong, after which the stream is of no more
 * use. One thread at a time. */
#pragma once

#include "engine/wire/message.h"
#include "engine/wire/tables.h"

#include <glib.h>

typedef struct {
    int64_t origin_ns; /* the session's start */
    uint32_t strings;
    uint32_t pipelines; /* the highest id */
    uint32_t frames;
    int64_t frame_start_ns;
    GArray *tracks;
    struct {
        bool is_defined;
        uint8_t string_args; /* a bit for each */
        uint8_t pipeline_args;
    } commands[256];
    /* A time that is possible but breaks the order of engine/wire/event.h costs only itself: the
     * event becomes unmeasured, and this is set. */
    bool has_disorder;
} DrtChecker;

void drt_checker_init(DrtChecker *self, int64_t origin_ns);
void drt_checker_finish(DrtChecker *self);

const char *drt_check_stream(DrtChecker *self, DrtStreamMessage *message);
const char *drt_check_track(DrtChecker *self, const DrtTrackMessage *message);
const char *drt_check_string(DrtChecker *self, const DrtStringMessage *message);
const char *drt_check_command(DrtChecker *self, const DrtCommandMessage *message,
                              const char *signature);
const char *drt_check_pipeline(DrtChecker *self, const DrtPipelineMessage *message);
/* The events follow the message. */
const char *drt_check_events(DrtChecker *self, DrtEventsMessage *message, DrtTrackKind *kind);
/* Unpacks the message into `row`, which points into it. */
const char *drt_check_row(const DrtChecker *self, const DrtMessageHeader *header, DrtRow *row);
const char *drt_check_link(DrtChecker *self, DrtLinkMessage *message);
const char *drt_check_frame(DrtChecker *self, DrtFrameMessage *message);
const char *drt_check_delimiter(DrtChecker *self, const DrtDelimiterMessage *message);
