/* What passes between an isolated source and the process that hosts it: calls and their answers,
 * each a GVariant after its size. Both ends are the same executable. One thread at a time. */
#pragma once

#include "engine/wire/message.h"

#include <gio/gio.h>

/* The host's arguments are this and the source's name. Its standard input is the socket. */
#define DRT_SOURCE_HOST_OPTION "--host-source"

/* Each is the function of that name in engine/record/source.h. Rows are uint32_t. */
typedef enum {
    DRT_CALL_OPEN,    /* a DrtOpenCall; gives an array of DRT_ROW_TYPE */
    DRT_CALL_READ,    /* a gboolean for each row; gives "ad" */
    DRT_CALL_FITS,    /* rows; gives "b" */
    DRT_CALL_START,   /* rows */
    DRT_CALL_COLLECT, /* gives an array of DRT_SAMPLE_TYPE */
    DRT_CALL_STOP,
    DRT_CALL_CLOSE,
} DrtSourceCall;

#define DRT_CALL_TYPE "(uay)"   /* the call, and its argument's bytes */
#define DRT_ANSWER_TYPE "(msv)" /* an error, and the result */

#define DRT_ROW_TYPE "(smsmsmsuuub)" /* a DrtSourceCounter, and whether it is offered */
#define DRT_SAMPLE_TYPE "(xxad)"     /* start, end and values */

typedef struct {
    DrtStreamMessage device;
    pid_t pid;
} DrtOpenCall;

/* Takes the descriptor. */
GSocketConnection *drt_source_connect(int fd, GError **error);

/* Both wait as long as the socket's timeout allows. Sending sinks the message. Receiving gives
 * NULL, perhaps without an error, once the peer has gone. */
gboolean drt_source_send(GIOStream *peer, GVariant *message, GError **error);
GVariant *drt_source_receive(GIOStream *peer, const char *type, GError **error);
