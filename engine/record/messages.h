/* Puts the messages of engine/wire/message.h together, and takes untrusted ones apart. Any thread.
 */
#pragma once

#include "engine/wire/message.h"

#include <glib.h>

/* Appends a whole message for stream 0. */
void drt_append_message(GByteArray *to, DrtMessageType type, const void *body, size_t body_bytes);

/* The one that begins at this offset, or NULL unless all of it is there. */
const DrtMessageHeader *drt_message_at(const GByteArray *bytes, size_t offset);

/* Finds the texts, if any, after a message's fixed part. False if that part is cut short, or a text
 * has no end or is too long. */
bool drt_message_split_texts(const DrtMessageHeader *header, size_t body_bytes, const char **texts,
                             int count);
