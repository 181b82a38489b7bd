/* A picture is copied by its width and height, so those must be what its message holds. */
#include "engine/agent/connection.h"

#include <glib.h>
#include <sys/socket.h>
#include <unistd.h>

static bool is_taken(uint16_t width, uint16_t height, uint32_t size_bytes)
{
    int fds[2];
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
    const struct {
        DrtMessageHeader header;
        DrtPictureMessage picture;
        uint32_t pixels[4096];
    } message = {{size_bytes, DRT_MESSAGE_PICTURE, 1}, {8, 8, width, height}};
    const size_t sent_bytes = CLAMP(size_bytes, sizeof message.header, sizeof message);
    g_assert_cmpint(write(fds[1], &message, sent_bytes), ==, (ssize_t)sent_bytes);

    DrtConnection connection = {fds[0]};
    const bool has_message = drt_connection_receive(&connection);
    g_assert_cmpint(drt_connection_is_open(&connection), ==, has_message);
    drt_connection_close(&connection);
    close(fds[1]);
    return has_message;
}

static void test_sizes(void)
{
    g_assert_true(is_taken(1, 1, 32));
    g_assert_true(is_taken(3, 3, 64));
    g_assert_true(is_taken(DRT_MAX_PICTURE_SIDE, 1, 24 + DRT_MAX_PICTURE_SIDE * 4));
    g_assert_false(is_taken(3, 3, 56));
    g_assert_false(is_taken(3, 3, 72));
    g_assert_false(is_taken(0, 5, 24));
    g_assert_false(is_taken(0, 5, 32));
    g_assert_false(is_taken(1, 1, 8));
    g_assert_false(is_taken(DRT_MAX_PICTURE_SIDE + 2, 1, 32 + DRT_MAX_PICTURE_SIDE * 4));
    g_assert_false(is_taken(32768, 32768, 32));
    g_assert_false(is_taken(1, 1, 1u << 30));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pictures/sizes", test_sizes);
    return g_test_run();
}
