#include "engine/counters/token.h"

#include "engine/counters/private.h"
#include "engine/wire/translatable.h"

#include <math.h>

#define MAX_EXPONENT 400

static void fail(DrtToken *self, const char *fault)
{
    self->kind = DRT_TOKEN_FAULT;
    self->fault = fault;
}

/* Not strtod(), which follows the program's locale. Exact for up to 15 digits. */
static const char *read_number(DrtToken *self, const char *at)
{
    double digits = 0;
    int exponent = 0;
    for (; drt_is_digit(*at); at++)
        digits = digits * 10 + (*at - '0');
    for (at += *at == '.'; drt_is_digit(*at); at++, exponent--)
        digits = digits * 10 + (*at - '0');
    if (drt_to_lower(*at) == 'e' && drt_is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        int sign = at[1] == '-' ? -1 : 1;
        int written = 0;
        for (at += 1 + !drt_is_digit(at[1]); drt_is_digit(*at); at++)
            written = written > MAX_EXPONENT ? written : written * 10 + (*at - '0');
        exponent += sign * written;
    }
    double power = drt_power_of_ten(abs(exponent));
    self->kind = DRT_TOKEN_NUMBER;
    self->number = exponent < 0 ? digits / power : digits * power;
    if (!isfinite(self->number) || !isfinite(power))
        fail(self, N_("This number is out of range."));
    else if (*at == ',' && drt_is_digit(at[1]))
        fail(self, N_("A number has no comma: write 1.5 or 1000, or put a space after a comma that "
                      "parts two values."));
    return at;
}

static const char *read_name(DrtToken *self, const char *at)
{
    size_t length = 0;
    self->kind = DRT_TOKEN_NAME;
    for (; drt_is_word(*at) || *at == '.'; at++) {
        if (length + 1 < sizeof self->word)
            self->word[length++] = drt_to_lower(*at);
        else
            fail(self, N_("A name has at most 127 characters."));
    }
    self->word[length] = '\0';
    if (self->kind == DRT_TOKEN_NAME && at[-1] == '.' && *at == '*') {
        self->kind = DRT_TOKEN_INSTANCES;
        at++;
    }
    return at;
}

void drt_token_read(DrtToken *self, const char *text)
{
    for (bool fresh_line = false;
         drt_is_space(*text) || *text == '#' || (fresh_line && *text == ';');) {
        fresh_line |= *text == '\n';
        text += drt_is_space(*text) ? 1 : strcspn(text, "\n");
    }
    self->start = text;
    self->word[0] = '\0';
    if (!*text) {
        self->kind = DRT_TOKEN_END;
    } else if (drt_is_digit(*text) || (*text == '.' && drt_is_digit(text[1]))) {
        text = read_number(self, text);
    } else if (drt_is_word(*text)) {
        text = read_name(self, text);
    } else {
        size_t length = 1 + (strchr("<>=!", *text) && text[1] == '=');
        self->kind = DRT_TOKEN_SIGN;
        if (length == 2 || strchr("+-*/(),<>%", *text))
            strncat(self->word, text, length);
        else
            fail(self,
                 N_("This character has no meaning in a formula. The signs are + - * / ( ) , < "
                    "<= > >= == and !=."));
        text += length;
    }
    self->end = text;
}
