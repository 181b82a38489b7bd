/* A shader's text made ready for a text view: cut to what one can hold, coloured, and searchable.
 *
 * Make it off the main thread. It is immutable and may go to any thread. */
#pragma once

#include "engine/analysis/pipeline-details.h"

#define DRT_CODE_SHOWN_MB 4

typedef enum {
    DRT_TOKEN_COMMENT,
    DRT_TOKEN_KEYWORD,
    DRT_TOKEN_TYPE,
    DRT_TOKEN_LITERAL,
    DRT_TOKEN_KINDS
} DrtTokenKind;

/* A stretch of the text, in characters. */
typedef struct {
    uint32_t start;
    uint32_t end;
    DrtTokenKind kind;
} DrtToken;

typedef struct {
    GString *text;
    char *folded; /* the same in ASCII's lower case */
    GArray *tokens;
    gboolean is_cut;
} DrtCodeLayout;

DrtCodeLayout *drt_code_layout_new(const char *text, DrtCodeForm form);
void drt_code_layout_free(DrtCodeLayout *self);

/* Where the text stands, in either case, as tokens of no kind. */
GArray *drt_code_layout_find(const DrtCodeLayout *self, const char *text);
