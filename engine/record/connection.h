/* One agent's socket: cuts what comes into messages, which are decoded where they lie, and sends
 * settings and the choice of counters back. It never blocks. One thread at a time. */
#pragma once

#include "engine/record/decoder.h"

/* What a recording asks of all its agents. */
typedef struct {
    uint32_t chosen_settings; /* a bit for each DrtSettingId */
    uint32_t settings[DRT_SETTING_COUNT];
    char *choice; /* of counters, or NULL while the agent's own holds */
} DrtWishes;

typedef struct {
    int fd;
    DrtDecoder decoder;
    uint32_t unsent_settings; /* a bit for each DrtSettingId */
    gboolean has_unsent_choice;
    gboolean has_unsent_greeting;
    gboolean wants_detail;
    gboolean is_shut;
    /* Its process had a connection already. So this may be that same agent, which will refuse. */
    gboolean may_be_repeat;
    GBytes *outgoing; /* the rest of what the socket could not take yet, or NULL */
    char *buffer;
    size_t capacity_bytes;
    size_t held_bytes; /* of a message that is not yet whole */
} DrtConnection;

typedef enum {
    DRT_READ_SOME,
    DRT_READ_NOTHING,
    DRT_READ_CLOSED, /* with an error, if the agent sent nonsense */
} DrtReadResult;

/* Takes the descriptor. */
DrtConnection *drt_connection_new(int fd, pid_t pid, DrtSink *sink, int64_t origin_ns,
                                  DrtMeeting meeting);
void drt_connection_free(DrtConnection *self);

/* Reads once, and decodes every message that is then whole. */
DrtReadResult drt_connection_read(DrtConnection *self, GError **error);

/* The agent can send no more, so reading comes to an end after what is in the socket. */
void drt_connection_shut(DrtConnection *self);

/* Sends all that is unsent, in one write. What the socket cannot take yet stays unsent. */
void drt_connection_send(DrtConnection *self, const DrtWishes *wishes);
