/* What the driver and the kernel tell an agent: OpenGL's strings and formats, and the names and
 * times of threads. The input is texts, each ended by a NUL, and the linker's --wrap gives them to
 * whoever opens a file in /proc. */
#include "backends/opengl/abilities.h"
#include "backends/opengl/formats.h"
#include "engine/agent/thread-times.h"
#include "tests/fuzz/agent.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    VERSION,
    RENDERER,
    EXTENSIONS,
    NAME,
    EARLY_TIMES,
    LATE_TIMES,
    TEXTS
};

static char *texts[TEXTS];
static int times;

int __real_open64(const char *path, int flags, mode_t mode);
int __wrap_open64(const char *path, int flags, mode_t mode);
typeof(fopen) __real_fopen64, __wrap_fopen64;

static const char *redirect(const char *path)
{
    if (!*texts || !g_str_has_prefix(path, "/proc/self/"))
        return path;
    const char *text = texts[g_str_has_suffix(path, "/comm") ? NAME : times];
    return fuzz_write("proc", text, strlen(text));
}

int __wrap_open64(const char *path, int flags, mode_t mode)
{
    return __real_open64(redirect(path), flags, mode);
}

FILE *__wrap_fopen64(const char *path, const char *mode)
{
    return __real_fopen64(redirect(path), mode);
}

static bool read_threads(void)
{
    DrtConnection connection = {dup(STDERR_FILENO)}; /* it is never flushed */
    drt_connection_say_hello(&connection);
    const size_t hello_bytes = connection.out.count;
    DrtThreadTimes thread_times = {0};
    drt_array_push(&thread_times.threads, (DrtTimedThread){1});
    for (times = EARLY_TIMES; times <= LATE_TIMES; times++)
        drt_thread_times_flush(&thread_times, &(DrtSpans){&connection, 1});
    const bool has_row = connection.out.count > hello_bytes;
    drt_thread_times_finish(&thread_times);
    drt_connection_close(&connection);
    return has_row;
}

static const GLubyte *get_string(GLenum name)
{
    return (const GLubyte *)texts[name == GL_VERSION      ? VERSION
                                  : name == GL_EXTENSIONS ? EXTENSIONS
                                                          : RENDERER];
}

static void get_integer(GLenum name, GLint *value)
{
    *value = 1;
}

static const GLubyte *get_indexed_string(GLenum name, GLuint index)
{
    return get_string(name);
}

static void get_query(GLenum target, GLenum name, GLint *value)
{
    *value = 64;
}

static void get_bytes(GLenum name, GLuint index, GLubyte *value)
{
    *value = 1;
}

static void *look_up(const char *name)
{
    static const struct {
        const char *prefix;
        void *function;
    } functions[] = {
        {"glGetStringi", get_indexed_string}, {"glGetString", get_string},
        {"glGetIntegerv", get_integer},       {"glGetQueryiv", get_query},
        {"glGetUnsignedBytei", get_bytes},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (g_str_has_prefix(name, functions[i].prefix))
            return functions[i].function;
    }
    return NULL;
}

static bool read_driver(void)
{
    DrtGlContext *context = drt_gl_context_new(NULL);
    const bool is_taken = drt_gl_context_examine(context, look_up);
    if (is_taken)
        g_assert_true(g_str_has_suffix(texts[VERSION], drt_gl_describe_device(context).driver));
    drt_gl_context_free(context);
    return is_taken;
}

/* After the texts comes an image, whose size is worked out from its format's name. */
static bool run(const uint8_t *bytes, size_t size_bytes)
{
    size_t at = 0;
    for (int i = 0; size_bytes && i < TEXTS; i++) {
        texts[i] = fuzz_dup_text(bytes + at, size_bytes - at);
        at = MIN(at + strlen(texts[i]) + 1, size_bytes);
    }
    if (!size_bytes)
        return false;
    DrtGlImage image = {0};
    memcpy(&image, bytes + at, MIN(size_bytes - at, offsetof(DrtGlImage, resource)));
    const int64_t image_bytes = drt_gl_get_image_bytes(&image);
    g_assert_cmpint(image_bytes, >=, 0);
    const bool has_driver = read_driver();
    const bool has_threads = read_threads();
    for (int i = 0; i < TEXTS; i++)
        g_clear_pointer(&texts[i], g_free);
    return image_bytes && has_driver && has_threads;
}

static void prepare(GPtrArray *seeds)
{
    static const struct {
        const char *version;
        const char *renderer;
        GLenum format;
    } drivers[] = {
        {"4.6 (Core Profile) Mesa 24.2", "zink (llvmpipe)", GL_RGB10_A2},
        {"2.1.2 NVIDIA 580", "NVIDIA", GL_COMPRESSED_RGBA_ASTC_5x4_KHR},
        {"OpenGL ES 3.2 v1", "Mali-G52", GL_COMPRESSED_RGB8_ETC2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        g_autofree char *text =
            g_strdup_printf("%s|%s|GL_EXT_memory_object GL_ARB_timer_query|game\n|"
                            "1000 20 3\n|9000000 500 4\n|",
                            drivers[i].version, drivers[i].renderer);
        g_autoptr(GString) seed = g_string_new(text);
        for (size_t at = 0; at < seed->len; at++)
            seed->str[at] = seed->str[at] == '|' ? '\0' : seed->str[at];
        const uint32_t image[] = {drivers[i].format, 64, 64, 1, 3, 1, GL_TEXTURE_3D};
        g_string_append_len(seed, (const char *)image, sizeof image);
        fuzz_add_seed(seeds, seed->str, seed->len);
    }
}

const FuzzTarget fuzz_host = {"host", prepare, run, 300};
