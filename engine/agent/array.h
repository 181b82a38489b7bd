/* Growable arrays that report a failed allocation, since the agent must outlive one.
 *
 * An array is used by one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define DRT_COUNT(array) (sizeof(array) / sizeof *(array))
#define DRT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DRT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define DRT_ALIGN8(size) (((size) + 7) & ~(size_t)7)

#define DRT_ARRAY(Type)                                                                            \
    struct {                                                                                       \
        typeof(Type) *at;                                                                          \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

typedef DRT_ARRAY(char) DrtBytes;

bool drt_array_grow(void *at, size_t *capacity, size_t count, size_t item_bytes);

/* Adds n items, at least one, and returns the first, uninitialised; or NULL. */
#define drt_array_add(array, n)                                                                    \
    ({                                                                                             \
        typeof(array) added_to = (array);                                                          \
        size_t added = (n);                                                                        \
        typeof(added_to->at) first_added = NULL;                                                   \
        if (added_to->capacity - added_to->count >= added ||                                       \
            drt_array_grow(&added_to->at, &added_to->capacity, added_to->count + added,            \
                           sizeof *added_to->at)) {                                                \
            first_added = added_to->at + added_to->count;                                          \
            added_to->count += added;                                                              \
        }                                                                                          \
        first_added;                                                                               \
    })

#define drt_array_push(array, ...)                                                                 \
    ({                                                                                             \
        typeof((array)->at) pushed = drt_array_add(array, 1);                                      \
        if (pushed)                                                                                \
            *pushed = (__VA_ARGS__);                                                               \
        pushed != NULL;                                                                            \
    })

#define drt_array_finish(array)                                                                    \
    (free((array)->at), (array)->at = NULL, (array)->count = (array)->capacity = 0)

/* Empties it for reuse, and gives the memory back if that is much more than was used. */
#define drt_array_clear(array)                                                                     \
    ((array)->capacity * sizeof *(array)->at > 65536 && (array)->count < (array)->capacity / 16    \
         ? drt_array_finish(array)                                                                 \
         : ((array)->count = 0))

/* Appends text, cut to the wire's limit, with its NUL. Returns 1 more than its offset, or 0. */
uint32_t drt_bytes_add_text(DrtBytes *bytes, const char *text);
