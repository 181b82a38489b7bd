/* drawtime-opengl-checkup: see engine/wire/checkup.h. */
#include "engine/wire/checkup.h"
#include "backends/opengl/headless.h"

#include <GL/gl.h>

static void describe(FILE *out)
{
    const char *version = drt_gl_headless_get_string(GL_VERSION);
    const char *number = version + strcspn(version, "0123456789");
    const int number_bytes = (int)strcspn(number, " ");
    const bool has_timers = drt_gl_headless_has_extension("GL_ARB_timer_query") ||
                            drt_gl_headless_has_extension("GL_EXT_disjoint_timer_query");
    const char *profile_end = strstr(number, ") ");
    const char *driver = profile_end ? profile_end + 1 : number + number_bytes;
    fputs("device", out);
    drt_checkup_put_text(out, drt_gl_headless_get_string(GL_RENDERER));
    drt_checkup_put_text(out, driver + strspn(driver, " "));
    fprintf(out, "\t%.*s\t%d\t1\t%d\t1\t1\n", number_bytes, number, drt_gl_headless_is_software(),
            has_timers);
}

static void examine(FILE *out, void *loader)
{
    if (!drt_gl_headless_load())
        return;
    fputs("loader", out);
    drt_checkup_put_text(out, drt_gl_headless_get_version());
    fputc('\n', out);
    while (drt_gl_headless_next()) {
        drt_checkup_put_agent(out, "/libdrawtime-opengl.so");
        describe(out);
    }
}

int main(void)
{
    return drt_checkup_run(DRT_GL_EGL_LIBRARY, "eglGetProcAddress", examine);
}
