/* Preloaded before Mesa's shim, which accepts every request. It logs those about stable clocks to
 * the file DRT_SPY_LOG, and with DRT_SPY_BUSY it refuses them as the kernel does for a second
 * holder. */
#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

static void write_log(const char *word, unsigned level)
{
    FILE *file = fopen(getenv("DRT_SPY_LOG"), "ae");
    fprintf(file, "%s %s %u\n", program_invocation_short_name, word, level);
    fclose(file);
}

int ioctl(int fd, unsigned long request, ...)
{
    static bool has_set;
    va_list arguments;
    va_start(arguments, request);
    void *data = va_arg(arguments, void *);
    va_end(arguments);

    const union drm_amdgpu_ctx *context = request == DRM_IOCTL_AMDGPU_CTX ? data : NULL;
    if (context && context->in.op == AMDGPU_CTX_OP_SET_STABLE_PSTATE) {
        if (getenv("DRT_SPY_BUSY")) {
            errno = EBUSY;
            return -1;
        }
        write_log("set", context->in.flags);
        has_set = true;
    } else if (context && context->in.op == AMDGPU_CTX_OP_FREE_CTX && has_set) {
        write_log("free", 0);
    }
    return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(fd, request, data);
}
