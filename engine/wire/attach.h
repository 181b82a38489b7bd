/* How a profiler and an agent that it did not launch find each other.
 *
 * A process has an agent for each API that it uses, and they know nothing of each other.
 *
 * Every agent listens on an abstract socket, DRT_AGENT_SOCKET_PREFIX and a random number, from its
 * first stream on. Both ends check with SO_PEERCRED that the other is the same user, and so the
 * profiler learns the pid. The profiler speaks first, with a GREETING. The agent answers:
 *
 *   to DRT_PURPOSE_LIST      HELLO and a PRESENCE for each stream, and closes
 *   to DRT_PURPOSE_RECORD    as if it had been launched: HELLO, every definition and living row,
 *                            then frames, counted from 0. Settings and a choice of counters that
 *                            came in the same write as the greeting hold from the first frame.
 *   to anything else         a REFUSAL, and closes
 *
 * A profiler that waits for a program listens on DRT_WAITER_SOCKET_PREFIX, a random number, "/",
 * and the name of the process, or nothing for any. An agent that was not launched looks for such
 * a socket when its first stream starts, connects as if it had been launched, and gives the
 * profiler up to DRT_WAITER_PATIENCE_MS to send a first message, so that settings hold at once.
 *
 * When the connection ends, for whatever reason, the agent is dormant again.
 *
 * The header, GREETING, REFUSAL and HELLO keep their numbers and layout in every version.
 *
 * Plain data: any thread. */
#pragma once

#include "engine/wire/message.h"

#define DRT_AGENT_SOCKET_PREFIX "drawtime-agent/"
#define DRT_WAITER_SOCKET_PREFIX "drawtime-waiting/"
#define DRT_WAITER_NAME_BYTES 64 /* are compared, in any ASCII letter case */
#define DRT_WAITER_PATIENCE_MS 200

typedef enum {
    DRT_PURPOSE_LIST,
    DRT_PURPOSE_RECORD,
} DrtPurpose;

typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t purpose; /* DrtPurpose */
    uint32_t reserved;
} DrtGreetingMessage;

typedef enum {
    DRT_REFUSED_VERSION = 1,
    DRT_REFUSED_BUSY, /* another profiler is recording */
    DRT_REFUSED_USER,
    DRT_REFUSED_NONSENSE, /* also the last message to a profiler that sends nonsense later */
} DrtRefusal;

typedef struct {
    uint32_t magic;
    uint32_t version; /* the agent's */
    uint32_t reason;  /* DrtRefusal */
    uint32_t reserved;
} DrtRefusalMessage;

/* Text: the API, then the device. */
typedef struct {
    /* The last `frames` took this long, up to now: a second or two. Both are 0 if none ended. */
    int64_t span_ns;
    uint32_t frames;
    uint8_t is_recorded; /* by some profiler */
    uint8_t presents;
    uint8_t serves; /* as DRT_STREAM_SERVING */
    uint8_t reserved;
} DrtPresenceMessage;
