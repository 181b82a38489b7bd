#include "engine/agent/thread.h"

#include <glib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Or the child's spans and compiles would go by its parent's thread. */
static void test_forked_identity(void)
{
    g_assert_cmpuint(drt_thread_get_identity()->id, ==, getpid());
    const pid_t child = fork();
    if (!child) {
        prctl(PR_SET_NAME, "forked");
        const DrtThreadIdentity *identity = drt_thread_get_identity();
        _exit(identity->id != (uint32_t)getpid() || !g_str_equal(identity->name, "forked"));
    }
    int status = -1;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/agent/thread/forked-identity", test_forked_identity);
    return g_test_run();
}
