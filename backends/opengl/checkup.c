/* drawtime-opengl-checkup: does what an OpenGL program of its architecture does at its start, and
 * writes how that went, for the doctor, in the lines of backends/vulkan/checkup.c. */
#include "backends/opengl/headless.h"

#include <GL/gl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *out;

static void put_text(const char *text, size_t most_bytes)
{
    fputc('\t', out);
    for (size_t i = 0; i < most_bytes && text[i]; i++)
        fputc((unsigned char)text[i] < ' ' ? ' ' : text[i], out);
}

static int is_agent(struct dl_phdr_info *library, size_t size_bytes, void *data)
{
    return strstr(library->dlpi_name, "/libdrawtime-opengl.so") != NULL;
}

static void describe(void)
{
    const char *version = drt_gl_headless_get_string(GL_VERSION);
    const char *number = version + strcspn(version, "0123456789");
    const size_t number_bytes = strcspn(number, " ");
    const bool has_timers = drt_gl_headless_has_extension("GL_ARB_timer_query") ||
                            drt_gl_headless_has_extension("GL_EXT_disjoint_timer_query");
    const char *profile_end = strstr(number, ") ");
    const char *driver = profile_end ? profile_end + 1 : number + number_bytes;
    fputs("device", out);
    put_text(drt_gl_headless_get_string(GL_RENDERER), BUFSIZ);
    put_text(driver + strspn(driver, " "), BUFSIZ);
    put_text(number, number_bytes);
    fprintf(out, "\t%d\t1\t%d\t1\t1\n", drt_gl_headless_is_software(), has_timers);
}

int main(void)
{
    /* Whatever a driver prints must not mix with the lines, and its crash must lose none. */
    out = fdopen(dup(STDOUT_FILENO), "we");
    if (!out || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || setvbuf(out, NULL, _IOLBF, 0))
        return 1;

    const char *fault = drt_gl_headless_load();
    fputs(fault ? "no-loader" : "loader", out);
    put_text(fault ? fault : drt_gl_headless_get_version(), BUFSIZ);
    fputc('\n', out);
    while (drt_gl_headless_next()) {
        fprintf(out, "agent\t%d\n", dl_iterate_phdr(is_agent, NULL));
        describe();
    }
    fputs("end\n", out);
    _exit(ferror(out));
}
