/* Gathers sentences of evidence, in the thread's locale.
 *
 * One thread at a time. */
#pragma once

#include <glib/gi18n.h>

typedef struct {
    GStringChunk *pool;
    GString *text;
} DrtSaying;

void drt_saying_init(DrtSaying *self, GStringChunk *pool);
void drt_saying_clear(DrtSaying *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtSaying, drt_saying_clear)

/* Adds a sentence. */
void drt_say(DrtSaying *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

GString *drt_begin_sentence(GString *text);

/* Frees text, which may be NULL, and gives a copy that lasts as long as the pool. */
const char *drt_pool_take(GStringChunk *pool, char *text);

/* All that was said since the last call. It lasts as long as the pool. */
const char *drt_saying_take(DrtSaying *self);
