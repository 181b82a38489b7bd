/* Splits a formula into names, numbers and signs.
 *
 * Private to engine/counters. Pure functions: any thread. */
#pragma once

#include "engine/counters/catalogue.h"

typedef enum {
    DRT_TOKEN_END,
    DRT_TOKEN_NAME,
    DRT_TOKEN_INSTANCES, /* "amd.core_clock.*" */
    DRT_TOKEN_NUMBER,
    DRT_TOKEN_SIGN,
    DRT_TOKEN_FAULT,
} DrtTokenKind;

typedef struct {
    DrtTokenKind kind;
    const char *start;
    const char *end;
    char word[DRT_MAX_ID_BYTES]; /* a sign, or a name in lower case: of instances, less the "*" */
    double number;
    const char *fault; /* a sentence */
} DrtToken;

/* Reads the first token at or after `text`. */
void drt_token_read(DrtToken *self, const char *text);
