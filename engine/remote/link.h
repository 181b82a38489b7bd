/* One end of a link: messages over a pair of descriptors. A thread of its own does the writing, so
 * sending never waits, and any thread may send. One thread at a time receives. */
#pragma once

#include "engine/remote/protocol.h"

typedef struct DrtLink DrtLink;

/* Takes the descriptors. Bytes that were already read from the first come before the rest. */
DrtLink *drt_link_new(int in_fd, int out_fd, const void *read, size_t read_bytes);
/* What has not been written yet is dropped. */
void drt_link_free(DrtLink *self);

/* The body may be floating, or NULL for none. It is dropped if the other end has gone. */
void drt_link_send(DrtLink *self, DrtLinkType type, GVariant *body);

/* There is room while little is left to write. Waiting also ends at drt_link_give_up(). */
gboolean drt_link_has_room(DrtLink *self);
void drt_link_wait_for_room(DrtLink *self);
void drt_link_give_up(DrtLink *self);

typedef enum {
    DRT_LINK_GOT_MESSAGE,
    DRT_LINK_GOT_NOTHING, /* yet */
    DRT_LINK_GOT_END,
    DRT_LINK_GOT_NONSENSE,
} DrtLinkResult;

/* Never waits: after DRT_LINK_GOT_NOTHING, poll the descriptor. A body has its type's shape. */
DrtLinkResult drt_link_receive(DrtLink *self, DrtLinkType *type, GVariant **body);
int drt_link_get_fd(const DrtLink *self);

/* How long since the last byte came. */
gint64 drt_link_get_silence_us(const DrtLink *self);
