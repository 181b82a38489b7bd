#include "tests/workloads/sanitizers.h"

#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

#define FOREIGN_LIBRARIES(X) X("libvulkan_lvp.so") X("libVkLayer_khronos_validation.so")

#define LEAKS_IN(library) "leak:" library "\n"
#define CALLS_FROM(library) "called_from_lib:" library "\n"
#define LISTED(library) library,

static pid_t first_process;

int __lsan_is_turned_off(void);
const char *__lsan_default_suppressions(void);
const char *__tsan_default_suppressions(void);

/* A forked child lacks the threads that held its parent's memory. */
int __lsan_is_turned_off(void)
{
    return first_process && getpid() != first_process;
}

const char *__lsan_default_suppressions(void)
{
    return FOREIGN_LIBRARIES(LEAKS_IN);
}

/* The driver also takes locks through libgcc and libxcb. Those unlock in a tail call, which seems
 * to come from the driver and so is not seen. */
const char *__tsan_default_suppressions(void)
{
    return FOREIGN_LIBRARIES(CALLS_FROM) CALLS_FROM("libLLVM") "mutex:register_frame_info\n"
                                                               "mutex:^xcb_disconnect$\n";
}

void sanitizers_keep_foreign_libraries(void)
{
    first_process = getpid();
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    const char *const libraries[] = {FOREIGN_LIBRARIES(LISTED) NULL};
    for (size_t i = 0; libraries[i]; i++)
        dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}
