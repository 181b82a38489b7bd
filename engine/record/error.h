/* Why a launch or a recording failed. Each message names the thing, the cause and the next step,
 * and is ready to be shown. Any thread. */
#pragma once

#include <glib.h>

#define DRT_RECORD_ERROR (drt_record_error_quark())

typedef enum {
    /* Nothing was started. */
    DRT_RECORD_ERROR_NOT_FOUND,      /* the program */
    DRT_RECORD_ERROR_NOT_EXECUTABLE, /* the program */
    DRT_RECORD_ERROR_INVALID,        /* the launch's folder, arguments or environment */
    DRT_RECORD_ERROR_EXISTS,         /* the output, which was not to be replaced */
    DRT_RECORD_ERROR_SETUP,          /* a part of Drawtime is missing, or the system refused */
    DRT_RECORD_ERROR_ATTACH,         /* no such process, another user's, or its agent refused */

    /* Before the start or during the recording. */
    DRT_RECORD_ERROR_OUTPUT, /* cannot be written, or its disk is nearly full */

    /* After the start. */
    DRT_RECORD_ERROR_NO_WORK,  /* it opened no device, or submitted nothing */
    DRT_RECORD_ERROR_PROTOCOL, /* an agent sent something that makes no sense */
} DrtRecordError;

GQuark drt_record_error_quark(void);

/* Takes the error, and keeps it unless there is one: the first is the cause of the rest. */
void drt_keep_first_error(GError **first, GError *error);
