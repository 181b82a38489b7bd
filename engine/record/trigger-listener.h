/* A recorder's end of the triggers' socket. It works in the default main context of the thread that
 * made it, and never blocks. */
#pragma once

#include "engine/record/trigger.h"

#include <stdint.h>

/* Of the names of the sockets that this user's recorders listen on. Any thread. */
char *drt_trigger_dup_socket_prefix(void);

/* Sent in one piece. The answer is a DrtTriggerAnswer in one byte. */
typedef struct {
    uint32_t magic;
    uint32_t trigger;
    pid_t pid;
    char text[1024];
} DrtTriggerRequest;

typedef enum {
    DRT_TRIGGER_NOT_MEANT, /* it names another process */
    DRT_TRIGGER_HEARD,
    DRT_TRIGGER_OBEYED,
} DrtTriggerAnswer;

/* The text is valid UTF-8, and the pid is as in drt_trigger_send(). */
typedef DrtTriggerAnswer (*DrtTriggerFunc)(DrtTrigger trigger, const char *text, pid_t pid,
                                           gpointer data);

typedef struct DrtTriggerListener DrtTriggerListener;

/* NULL if the system allows no socket. */
DrtTriggerListener *drt_trigger_listener_new(DrtTriggerFunc obey, gpointer data);
void drt_trigger_listener_free(DrtTriggerListener *self);
