/* The socket at which profilers find a running agent (engine/wire/attach.h), and the visitors who
 * have yet to say what they want. Nothing here blocks or needs a timer: a visitor who stays silent
 * is pushed out by later ones.
 *
 * For whoever holds the worker's lock. */
#pragma once

#include "engine/agent/connection.h"

#define DRT_DOOR_VISITORS 8
#define DRT_DOOR_FDS (1 + DRT_DOOR_VISITORS)

typedef struct {
    int fd;
    size_t received_bytes;
    struct {
        DrtMessageHeader header;
        DrtGreetingMessage body;
    } greeting;
} DrtVisitor;

typedef struct {
    int fd;        /* -1 while closed */
    bool is_stuck; /* someone waits, but the process has no descriptor to spare */
    DrtVisitor visitors[DRT_DOOR_VISITORS]; /* the oldest first */
    size_t visitor_count;
} DrtDoor;

bool drt_door_open(DrtDoor *door);
void drt_door_close(DrtDoor *door);

/* Fills in what to wait for, at most DRT_DOOR_FDS. Returns how many. */
size_t drt_door_list_fds(const DrtDoor *door, struct pollfd *fds);

/* Turns away all who may not come in. Returns the descriptor of the next who may, or -1. */
int drt_door_admit(DrtDoor *door, DrtPurpose *purpose);
