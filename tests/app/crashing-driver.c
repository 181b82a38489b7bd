/* A Vulkan driver that crashes as soon as it is loaded. */
#include <signal.h>
#include <sys/resource.h>

__attribute__((constructor)) static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}
