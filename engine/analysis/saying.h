/* Sentences of evidence, each made twice: translated for people, and in the C locale for files.
 *
 * One thread at a time. */
#pragma once

#include <glib/gi18n.h>
#include <locale.h>

typedef struct {
    const char *text;
    const char *plain;
} DrtPhrase;

typedef struct {
    GStringChunk *pool;
    GString *translated;
    GString *plain;
    locale_t plain_locale;
} DrtSaying;

void drt_saying_init(DrtSaying *self, GStringChunk *pool);
void drt_saying_clear(DrtSaying *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtSaying, drt_saying_clear)

/* Adds a sentence, whose format is marked with N_(). The arguments are evaluated in each locale. */
#define DRT_SAY(self, format, ...)                                                                 \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_string_append_printf(drt_begin_sentence((self)->translated), _(format), __VA_ARGS__);    \
        locale_t own_locale = uselocale((self)->plain_locale);                                     \
        g_string_append_printf(drt_begin_sentence((self)->plain), format, __VA_ARGS__);            \
        uselocale(own_locale);                                                                     \
    }                                                                                              \
    G_STMT_END

/* The same for one without arguments. */
void drt_say(DrtSaying *self, const char *sentence);

GString *drt_begin_sentence(GString *text);

/* Frees text, which may be NULL, and gives a copy that lasts as long as the pool. */
const char *drt_pool_take(GStringChunk *pool, char *text);

/* All that was said since the last call. It lasts as long as the pool. */
DrtPhrase drt_saying_take(DrtSaying *self);
