#include "ui/code-layout.h"

#include "ui/long-lines.h"

#define NUMBER "(?<![\\w%.])-?(?:0x[[:xdigit:]]+|\\d+\\.?\\d*(?:e[-+]?\\d+)?)[ulf]*\\b"
#define STRING "\"[^\"\n]*\""

/* A group for each DrtTokenKind. */
static const char *const patterns[] = {
    [DRT_CODE_GLSL] =
        "(//.*)"
        "|(^#\\w+|\\b(?:if|else|for|while|do|switch|case|default|break|continue|return|discard|"
        "layout|uniform|buffer|shared|struct|const|in|out|inout|flat|precise|readonly|writeonly|"
        "coherent|restrict|precision|highp|mediump|lowp)\\b)"
        "|\\b(void|bool|u?int(?:\\d+_t)?|float(?:16_t)?|double|(?:[biud]|[iuf]\\d+)?vec[234]|"
        "d?mat[234](?:x[234])?|[iu]?(?:sampler|image|texture)(?:[123]D|Cube|Buffer)\\w*|sampler)\\b"
        "|(" NUMBER "|\\b(?:true|false)\\b)",
    [DRT_CODE_ASSEMBLY] = "(;.*)|\\b(Op(?!Type)[A-Z]\\w*)|\\b(OpType\\w*)|(" STRING "|" NUMBER ")",
    [DRT_CODE_LISTING] =
        "((?:;|//).*|/\\*.*?\\*/)|(?:^[ \t]+|= )(@?[a-z]\\w+)(?![\\w:]| +[%\\d]\\S* *=| ssa_\\d+ =)"
        "|^(\\w+:)|(" NUMBER ")",
};

/* Turns byte offsets that only grow into characters. */
typedef struct {
    const char *text;
    size_t bytes;
    uint32_t characters;
} Cursor;

static uint32_t advance(Cursor *cursor, size_t to_bytes)
{
    for (; cursor->bytes < to_bytes; cursor->bytes++)
        cursor->characters += (cursor->text[cursor->bytes] & 0xc0) != 0x80;
    return cursor->characters;
}

static void add_token(GArray *tokens, Cursor *cursor, size_t start, size_t end, DrtTokenKind kind)
{
    DrtToken token = {advance(cursor, start), .kind = kind};
    token.end = advance(cursor, end);
    g_array_append_val(tokens, token);
}

static void find_tokens(DrtCodeLayout *self, DrtCodeForm form)
{
    /* Raw, or each match would check the UTF-8 of all that follows. */
    g_autoptr(GRegex) regex = g_regex_new(patterns[form], G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Cursor cursor = {self->text->str};
    g_regex_match_full(regex, self->text->str, (gssize)self->text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end, group = g_match_info_get_match_count(match) - 1;
        if (group > 0 && g_match_info_fetch_pos(match, group, &start, &end))
            add_token(self->tokens, &cursor, start, end, group - 1);
    }
}

DrtCodeLayout *drt_code_layout_new(const char *text, DrtCodeForm form)
{
    DrtCodeLayout *self = g_new0(DrtCodeLayout, 1);
    self->text = g_string_new(NULL);
    self->tokens = g_array_new(FALSE, FALSE, sizeof(DrtToken));
    self->is_cut = !drt_append_in_lines(self->text, text, DRT_CODE_SHOWN_MB << 20);
    self->folded = g_ascii_strdown(self->text->str, (gssize)self->text->len);
    find_tokens(self, form);
    return self;
}

void drt_code_layout_free(DrtCodeLayout *self)
{
    g_string_free(self->text, TRUE);
    g_free(self->folded);
    g_array_unref(self->tokens);
    g_free(self);
}

GArray *drt_code_layout_find(const DrtCodeLayout *self, const char *text)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(DrtToken));
    g_autofree char *needle = g_ascii_strdown(text, -1);
    size_t length = strlen(needle);
    Cursor cursor = {self->folded};
    for (const char *at = self->folded; length && (at = strstr(at, needle)); at += length)
        add_token(found, &cursor, at - self->folded, at - self->folded + length, 0);
    return found;
}
