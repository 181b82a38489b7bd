#include "engine/agent/array.h"

#include "engine/wire/message.h"

#include <string.h>

/* Offsets into an array fit in 31 bits. */
#define MAX_BYTES ((size_t)INT32_MAX)

bool drt_array_grow(void *at, size_t *capacity, size_t count, size_t item_bytes)
{
    if (count > MAX_BYTES / item_bytes / 2)
        return false;
    size_t new_capacity = DRT_MAX(count + count / 2, 8);
    void *items;
    memcpy(&items, at, sizeof items);
    items = realloc(items, new_capacity * item_bytes);
    if (!items)
        return false;
    memcpy(at, &items, sizeof items);
    *capacity = new_capacity;
    return true;
}

uint32_t drt_bytes_add_text(DrtBytes *bytes, const char *text)
{
    size_t length = strnlen(text, DRT_MAX_TEXT_BYTES - 1);
    char *copy = drt_array_add(bytes, length + 1);
    if (!copy)
        return 0;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy - bytes->at + 1;
}
