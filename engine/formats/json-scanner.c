#include "engine/formats/json-scanner.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

static inline int peek(DrtJsonScanner *self)
{
    if (G_UNLIKELY(self->at == self->end)) {
        size_t size_bytes;
        self->at = drt_log_read(self->log, &size_bytes);
        self->end = self->at + size_bytes;
        if (!size_bytes)
            return EOF;
    }
    return (unsigned char)*self->at;
}

static inline int take(DrtJsonScanner *self)
{
    int byte = peek(self);
    self->at += byte != EOF;
    return byte;
}

static inline void keep(DrtJsonScanner *self, int byte)
{
    if (self->length < sizeof self->text - 1)
        self->text[self->length++] = (char)byte;
}

void drt_json_scanner_fail(DrtJsonScanner *self)
{
    drt_log_fail(self->log, _("line %lu is not the JSON of a trace. Correct it, or trace again."),
                 (gulong)self->lines + 1);
    self->at = self->end;
}

static gunichar take_unit(DrtJsonScanner *self)
{
    gunichar unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (g_ascii_xdigit_value((char)take(self)) & 0xf);
    return unit;
}

static void take_escape(DrtJsonScanner *self, gunichar *high_half)
{
    static const char letters[] = "bfnrt";
    int letter = take(self);
    if (letter != 'u') {
        const char *known = letter > 0 ? strchr(letters, letter) : NULL;
        keep(self, known ? "\b\f\n\r\t"[known - letters] : letter);
        return;
    }
    gunichar character = take_unit(self);
    if (character >> 10 == 0xd800 >> 10) {
        *high_half = character;
        return;
    }
    if (character >> 10 == 0xdc00 >> 10)
        character = 0x10000 + ((*high_half & 0x3ff) << 10) + (character & 0x3ff);
    char bytes[6];
    int count = g_unichar_to_utf8(character, bytes);
    for (int i = 0; i < count; i++)
        keep(self, bytes[i]);
}

static DrtJsonToken take_string(DrtJsonScanner *self)
{
    gunichar high_half = 0;
    for (int byte; (byte = take(self)) != '"';) {
        if (byte == '\n')
            drt_json_scanner_fail(self);
        if (byte == EOF)
            return DRT_JSON_END;
        if (byte == '\\')
            take_escape(self, &high_half);
        else
            keep(self, byte);
    }
    return DRT_JSON_STRING;
}

static inline bool is_in_word(int byte)
{
    return byte != EOF && (g_ascii_isalnum(byte) || byte == '.' || byte == '-' || byte == '+');
}

static DrtJsonToken take_token(DrtJsonScanner *self)
{
    for (;;) {
        int byte = take(self);
        switch (byte) {
        case '\n':
            self->lines++;
            continue;
        case ' ':
        case '\t':
        case '\r':
        case ',':
        case ':':
            continue;
        case '"':
            return take_string(self);
        case '{':
        case '[':
            self->depth++;
            return byte == '{' ? DRT_JSON_OBJECT : DRT_JSON_ARRAY;
        case '}':
        case ']':
            self->depth--;
            return DRT_JSON_CLOSE;
        default:
            break;
        }
        if (!is_in_word(byte)) {
            if (byte != EOF)
                drt_json_scanner_fail(self);
            return DRT_JSON_END;
        }
        keep(self, byte);
        while (is_in_word(peek(self)))
            keep(self, take(self));
        return DRT_JSON_WORD;
    }
}

DrtJsonToken drt_json_scanner_next(DrtJsonScanner *self)
{
    self->length = 0;
    self->token = take_token(self);
    self->text[self->length] = '\0';
    return self->token;
}

void drt_json_scanner_skip(DrtJsonScanner *self)
{
    if (self->token != DRT_JSON_OBJECT && self->token != DRT_JSON_ARRAY)
        return;
    for (uint64_t depth = self->depth; self->depth >= depth && self->token != DRT_JSON_END;)
        drt_json_scanner_next(self);
}

double drt_json_scanner_get_number(const DrtJsonScanner *self)
{
    char *end;
    double value = g_ascii_strtod(self->text, &end);
    return end > self->text && !*end && isfinite(value) ? value : NAN;
}
