/* What to tell the user about a document: why there is nothing to show, or what went wrong beside
 * what there is, and what to do next. Main thread. */
#pragma once

#include "ui/document.h"

typedef enum {
    DRT_STATUS_READY,
    DRT_STATUS_WAITING,
    DRT_STATUS_FAILED,
} DrtStatusKind;

typedef struct {
    DrtStatusKind kind;
    const char *title; /* NULL when ready */
    char *text;        /* plain; when ready it is a warning, or empty */
} DrtSessionStatus;

/* The caller frees the text. */
DrtSessionStatus drt_session_status_of(DrtDocument *document);
