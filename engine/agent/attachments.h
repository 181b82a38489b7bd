/* Sends the rows that describe a pass's targets, once their text has an id (DrtDetail.send_rows).
 *
 * For the worker. */
#pragma once

#include "engine/agent/intern.h"
#include "engine/wire/resource.h"

/* What is not known is 0. */
typedef struct {
    DrtRole role;
    uint64_t image; /* a resource */
    const char *format;
    uint32_t width;
    uint32_t height;
    uint32_t layers;
    uint32_t level;
    uint32_t samples;
    DrtLoad load;
    DrtStore store;
} DrtAttachmentRow;

void drt_attachment_send(DrtStrings *strings, uint32_t id, uint32_t index,
                         const DrtAttachmentRow *attachment);
