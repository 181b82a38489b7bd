#include "engine/analysis/saying.h"

void drt_saying_init(DrtSaying *self, GStringChunk *pool)
{
    *self = (DrtSaying){pool, g_string_new(NULL)};
}

void drt_saying_clear(DrtSaying *self)
{
    g_string_free(self->text, TRUE);
}

GString *drt_begin_sentence(GString *text)
{
    return text->len ? g_string_append_c(text, ' ') : text;
}

void drt_say(DrtSaying *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(drt_begin_sentence(self->text), format, arguments);
    va_end(arguments);
}

const char *drt_pool_take(GStringChunk *pool, char *text)
{
    g_autofree char *taken = text;
    return g_string_chunk_insert(pool, taken ? taken : "");
}

const char *drt_saying_take(DrtSaying *self)
{
    const char *phrase = g_string_chunk_insert(self->pool, self->text->str);
    g_string_truncate(self->text, 0);
    return phrase;
}
