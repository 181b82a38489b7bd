#include "engine/formats/log-number.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define DIGITS "0123456789"
#define MAX_BYTES 64

static const char *const no_values[] = {"",     "NA",  "N/A",  "#N/A", "NULL", "None",
                                        "-nan", "nan", "-inf", "inf",  "-",    "—"};

/* Spaces and apostrophes, which can only group digits. */
static size_t measure_filler(const char *text)
{
    static const char *const fillers[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; !g_ascii_isdigit(*text) && i < G_N_ELEMENTS(fillers); i++) {
        if (g_str_has_prefix(text, fillers[i]))
            return strlen(fillers[i]);
    }
    return 0;
}

char drt_log_number_find_mark(const char *text)
{
    text += *text == '-';
    size_t whole = strspn(text, DIGITS);
    size_t length = strspn(text, DIGITS ".,");
    if (!whole || whole == length || text[length + strspn(text + length, DIGITS "eE+-")])
        return 0;
    const char *last = text + length - 1;
    while (g_ascii_isdigit(*last))
        last--;
    bool ends_as_group = text + length - last == 4 && !text[length];
    if (last == text + whole)
        return ends_as_group && whole <= 3 && *text != '0' ? '\0' : *last;
    if (*last != text[whole])
        return *last;
    if (!ends_as_group)
        return 0;
    return *last == '.' ? ',' : '.';
}

/* Nearly every cell is a few digits and perhaps the mark. One division of exact numbers rounds as
 * strtod() does, and far sooner. */
static bool parse_plain(const char *text, char decimal_mark, double *value)
{
    uint64_t digits = 0;
    double divisor = 1;
    bool has_mark = false;
    const char *at = text;
    for (; *at && at - text < 19; at++) {
        if (g_ascii_isdigit(*at)) {
            digits = 10 * digits + (*at - '0');
            divisor *= has_mark ? 10 : 1;
        } else if (*at == decimal_mark && !has_mark && at > text) {
            has_mark = true;
        } else {
            return false;
        }
    }
    *value = (double)digits / divisor;
    return at > text && !*at && digits < UINT64_C(1) << 53;
}

DrtNumberResult drt_log_number_parse(const char *text, char decimal_mark, double *value)
{
    if (parse_plain(text, decimal_mark, value))
        return DRT_NUMBER_VALID;
    *value = NAN;
    for (size_t i = 0; !g_ascii_isdigit(*text) && i < G_N_ELEMENTS(no_values); i++) {
        if (g_ascii_strcasecmp(text, no_values[i]) == 0)
            return DRT_NUMBER_VALID;
    }
    char bare[MAX_BYTES] = "";
    size_t length = 0;
    if (g_str_has_prefix(text, "\u2212")) {
        text += strlen("\u2212");
        bare[length++] = '-';
    }
    while (*text && length < MAX_BYTES - 1) {
        size_t filler = measure_filler(text);
        if (!filler)
            bare[length++] = *text;
        text += MAX(filler, 1);
    }
    if (*text || strspn(bare, DIGITS ".,eE+-") < length)
        return DRT_NUMBER_INVALID;

    const char *first_mark = strpbrk(bare, ".,");
    char mark = drt_log_number_find_mark(bare);
    if (!mark)
        mark = decimal_mark;
    if (!mark && first_mark)
        return DRT_NUMBER_AMBIGUOUS;
    char *to = bare;
    for (const char *from = bare; *from; from++) {
        if (*from == mark)
            *to++ = '.';
        else if (*from != '.' && *from != ',')
            *to++ = *from;
        else if (strspn(from + 1, DIGITS) != 3)
            return DRT_NUMBER_INVALID;
    }
    *to = '\0';
    char *end;
    *value = g_ascii_strtod(bare, &end);
    return end > bare && !*end && isfinite(*value) ? DRT_NUMBER_VALID : DRT_NUMBER_INVALID;
}
