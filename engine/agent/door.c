#include "engine/agent/door.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

/* In one round, so that a flood of visitors cannot keep the worker from its work. */
#define MAX_ARRIVALS DRT_DOOR_VISITORS

bool drt_door_open(DrtDoor *door)
{
    uint64_t number;
    char name[64];
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        return false;
    snprintf(name, sizeof name, DRT_AGENT_SOCKET_PREFIX "%016" PRIx64, number);
    *door = (DrtDoor){drt_socket_listen(name)};
    return door->fd >= 0;
}

static int take_visitor(DrtDoor *door, size_t index)
{
    int fd = door->visitors[index].fd;
    memmove(&door->visitors[index], &door->visitors[index + 1],
            (--door->visitor_count - index) * sizeof *door->visitors);
    return fd;
}

void drt_door_close(DrtDoor *door)
{
    while (door->visitor_count)
        close(take_visitor(door, 0));
    if (door->fd >= 0)
        close(door->fd);
    door->fd = -1;
}

size_t drt_door_list_fds(const DrtDoor *door, struct pollfd *fds)
{
    fds[0] = (struct pollfd){door->is_stuck ? -1 : door->fd, POLLIN};
    for (size_t i = 0; i < door->visitor_count; i++)
        fds[1 + i] = (struct pollfd){door->visitors[i].fd, POLLIN};
    return 1 + door->visitor_count;
}

static void refuse(int fd, DrtRefusal reason)
{
    drt_connection_refuse(&(DrtConnection){fd}, reason);
}

static void let_in(DrtDoor *door)
{
    for (int i = 0; door->fd >= 0 && i < MAX_ARRIVALS; i++) {
        int fd = drt_socket_accept(door->fd);
        door->is_stuck = fd < 0 && errno != EAGAIN && errno != ECONNABORTED;
        /* The program has closed it, and the number may be one of its own by now. */
        if (fd < 0 && (errno == EBADF || errno == ENOTSOCK || errno == EINVAL))
            *door = (DrtDoor){-1};
        if (fd < 0)
            return;
        if (!drt_socket_is_same_user(fd)) {
            refuse(fd, DRT_REFUSED_USER);
            continue;
        }
        if (door->visitor_count == DRT_DOOR_VISITORS)
            close(take_visitor(door, 0));
        door->visitors[door->visitor_count++] = (DrtVisitor){fd};
    }
}

/* 0 while there is nothing against it. */
static DrtRefusal judge(const DrtVisitor *visitor)
{
    const DrtMessageHeader expected = {sizeof visitor->greeting, DRT_MESSAGE_GREETING};
    const DrtGreetingMessage *body = &visitor->greeting.body;
    if (memcmp(&visitor->greeting, &expected, DRT_MIN(visitor->received_bytes, sizeof expected)) !=
        0)
        return DRT_REFUSED_NONSENSE;
    if (visitor->received_bytes < sizeof visitor->greeting)
        return 0;
    if (body->magic == DRT_WIRE_MAGIC && body->version != DRT_WIRE_VERSION)
        return DRT_REFUSED_VERSION;
    return body->magic != DRT_WIRE_MAGIC || body->purpose > DRT_PURPOSE_RECORD
               ? DRT_REFUSED_NONSENSE
               : 0;
}

int drt_door_admit(DrtDoor *door, DrtPurpose *purpose)
{
    let_in(door);
    for (size_t i = 0; i < door->visitor_count;) {
        DrtVisitor *visitor = &door->visitors[i];
        ssize_t received = read(visitor->fd, (char *)&visitor->greeting + visitor->received_bytes,
                                sizeof visitor->greeting - visitor->received_bytes);
        bool has_left = !received || (received < 0 && errno != EAGAIN && errno != EINTR);
        visitor->received_bytes += DRT_MAX(received, 0);
        DrtRefusal refusal = judge(visitor);
        if (refusal) {
            refuse(take_visitor(door, i), refusal);
        } else if (has_left) {
            close(take_visitor(door, i));
        } else if (visitor->received_bytes == sizeof visitor->greeting) {
            *purpose = visitor->greeting.body.purpose;
            return take_visitor(door, i);
        } else {
            i++;
        }
    }
    return -1;
}
