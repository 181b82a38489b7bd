#include "engine/agent/attachments.h"

void drt_attachment_send(DrtStrings *strings, uint32_t id, uint32_t index,
                         const DrtAttachmentRow *attachment)
{
    const int64_t values[] = {
        [DRT_ATTACHMENT_ROLE] = attachment->role,
        [DRT_ATTACHMENT_IMAGE] = (int64_t)attachment->image,
        [DRT_ATTACHMENT_WIDTH] = attachment->width,
        [DRT_ATTACHMENT_HEIGHT] = attachment->height,
        [DRT_ATTACHMENT_LAYERS] = attachment->layers,
        [DRT_ATTACHMENT_LEVEL] = attachment->level,
        [DRT_ATTACHMENT_SAMPLES] = attachment->samples,
        [DRT_ATTACHMENT_LOAD] = attachment->load,
        [DRT_ATTACHMENT_STORE] = attachment->store,
    };
    DrtRow row = {DRT_TABLE_ATTACHMENTS, (uint64_t)id * DRT_ATTACHMENT_IDS + index};
    for (unsigned column = 0; column < DRT_COUNT(values); column++) {
        if (values[column] || (column == DRT_ATTACHMENT_LEVEL && attachment->image))
            drt_row_set(&row, column, values[column]);
    }
    drt_row_set_text(&row, DRT_ATTACHMENT_FORMAT, attachment->format);
    drt_connection_send(strings->connection,
                        &(DrtPacket){DRT_MESSAGE_ROW, strings->stream, .row = &row});
}
