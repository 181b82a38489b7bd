#include "engine/analysis/saying.h"

void drt_saying_init(DrtSaying *self, GStringChunk *pool)
{
    *self = (DrtSaying){pool, g_string_new(NULL), g_string_new(NULL),
                        newlocale(LC_ALL_MASK, "C", (locale_t)0)};
}

void drt_saying_clear(DrtSaying *self)
{
    g_string_free(self->translated, TRUE);
    g_string_free(self->plain, TRUE);
    freelocale(self->plain_locale);
}

GString *drt_begin_sentence(GString *text)
{
    return text->len ? g_string_append_c(text, ' ') : text;
}

void drt_say(DrtSaying *self, const char *sentence)
{
    g_string_append(drt_begin_sentence(self->translated), _(sentence));
    g_string_append(drt_begin_sentence(self->plain), sentence);
}

const char *drt_pool_take(GStringChunk *pool, char *text)
{
    g_autofree char *taken = text;
    return g_string_chunk_insert(pool, taken ? taken : "");
}

DrtPhrase drt_saying_take(DrtSaying *self)
{
    DrtPhrase phrase = {g_string_chunk_insert(self->pool, self->translated->str),
                        g_string_chunk_insert(self->pool, self->plain->str)};
    g_string_truncate(self->translated, 0);
    g_string_truncate(self->plain, 0);
    return phrase;
}
