/* An event's arguments, by its command's signature. The thread of the names. */
#pragma once

#include "engine/session/names.h"

typedef struct {
    uint64_t value;
    const char *name; /* part of the signature */
    int name_length;
    char type; /* DrtArgType */
} DrtArgument;

/* Returns how many of DRT_EVENT_ARGS it filled in. A malformed signature ends at its fault. */
uint32_t drt_arguments_decode(const char *signature, const DrtEvent *event, DrtArgument *arguments);

/* The bytes a second of a transfer that has the argument "b:size", and took so long; else NAN. */
double drt_event_get_bandwidth(const char *signature, const DrtEvent *event, double duration_ns);

/* NULL for an argument that is no id. */
const char *drt_argument_look_up(DrtNames *names, const DrtArgument *argument);
