/* The workload on OpenGL, through EGL and with no display. It draws what load.c does, into a
 * framebuffer of its own, and ends each frame by swapping a pbuffer. */
#include "engine/agent/clock.h"
#include "tests/bench/median.h"
#include "tests/bench/workload.h"

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <math.h>

const bool workload_is_opengl = true;

/* The same as in shaders/. */
static const char head[] = "#version 330 core\n"
                           "uniform vec3 constants;\n"
                           "#define VARIANT %u\n%s";
static const char vertex_shader[] =
    "void main()\n"
    "{\n"
    "    int index = int(constants.x);\n"
    "    vec2 cell = vec2(index % 8, index / 8 % 8) / 7.0;\n"
    "    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
    "    gl_Position = vec4(cell * (2.0 - constants.y) - 1.0 + corner * constants.y, 0.0, 1.0);\n"
    "}\n";
static const char fragment_shader[] =
    "out vec4 color;\n"
    "void main()\n"
    "{\n"
    "    vec4 value = fract(gl_FragCoord.xyxy * vec4(0.011, 0.013, 0.017, 0.019));\n"
    "    for (int i = 0; i < int(constants.z); i++)\n"
    "        value = value * value.yzwx * 0.5 + (0.25 + 0.001 * float(VARIANT));\n"
    "    color = value * 0.02;\n"
    "}\n";

typedef struct {
    GLuint *queries; /* a start, then the end of each draw; or NULL */
    GLsync done;     /* while it is in flight */
    bool is_measured;
} Slot;

static struct {
    const Shape *shape;
    EGLDisplay display;
    EGLSurface surface;
    GLuint framebuffer;
    GLuint programs[WORKLOAD_MATERIALS];
    GLint locations[WORKLOAD_MATERIALS];
    Slot slots[WORKLOAD_FRAMES_IN_FLIGHT];
    uint64_t frame;
    GLuint64 *times_ns;
    GArray *heavy_ns;
} self;

static void open_context(void)
{
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device = NULL;
    EGLConfig config = NULL;
    EGLint count = 0;
    if (query_devices && query_devices(1, &device, &count) && count)
        self.display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    const EGLint needs[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_NONE};
    if (!self.display || !eglInitialize(self.display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(self.display, needs, &config, 1, &count) || !count)
        workload_fail("EGL has no device for OpenGL. Install your GPU's driver.");

    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(self.display, config, NULL, version);
    self.surface = eglCreatePbufferSurface(self.display, config,
                                           (EGLint[]){EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE});
    if (!context || !eglMakeCurrent(self.display, self.surface, self.surface, context))
        workload_fail("The driver has no OpenGL 3.3. Update it.");
}

static void attach_shader(GLuint program, GLenum stage, const char *body, uint32_t material)
{
    g_autofree char *source = g_strdup_printf(head, material, body);
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, (const char *[]){source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void create_objects(void)
{
    GLuint target = 0, vertices = 0;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WORKLOAD_PIXELS, WORKLOAD_PIXELS);
    glGenFramebuffers(1, &self.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, self.framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
    glViewport(0, 0, WORKLOAD_PIXELS, WORKLOAD_PIXELS);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    /* So that no GPU can skip a draw as hidden. */
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);

    for (uint32_t i = 0; i < WORKLOAD_MATERIALS; i++) {
        self.programs[i] = glCreateProgram();
        attach_shader(self.programs[i], GL_VERTEX_SHADER, vertex_shader, i);
        attach_shader(self.programs[i], GL_FRAGMENT_SHADER, fragment_shader, i);
        glLinkProgram(self.programs[i]);
        self.locations[i] = glGetUniformLocation(self.programs[i], "constants");
    }
}

Workload workload_open(const Shape *shape, bool timestamps)
{
    self.shape = shape;
    self.times_ns = g_new(GLuint64, shape->commands + 1);
    self.heavy_ns = g_array_new(FALSE, FALSE, sizeof(double));
    open_context();
    create_objects();
    for (int i = 0; timestamps && i < WORKLOAD_FRAMES_IN_FLIGHT; i++) {
        self.slots[i].queries = g_new(GLuint, shape->commands + 1);
        glGenQueries((GLsizei)shape->commands + 1, self.slots[i].queries);
    }

    const char *device = (const char *)glGetString(GL_RENDERER);
    char *libraries = NULL;
    g_file_get_contents("/proc/self/maps", &libraries, NULL, NULL);
    const bool has_agent = libraries && strstr(libraries, "libdrawtime-opengl");
    g_free(libraries);
    return (Workload){device, strstr(device, "llvmpipe") || strstr(device, "softpipe"),
                      g_strdup(has_agent ? "libdrawtime-opengl" : "")};
}

static void retire(Slot *slot)
{
    if (!slot->done)
        return;
    while (glClientWaitSync(slot->done, GL_SYNC_FLUSH_COMMANDS_BIT, 1000000000) ==
           GL_TIMEOUT_EXPIRED)
        continue;
    glDeleteSync(g_steal_pointer(&slot->done));
    for (uint32_t i = 0; slot->queries && i <= self.shape->commands; i++)
        glGetQueryObjectui64v(slot->queries[i], GL_QUERY_RESULT, &self.times_ns[i]);
    const uint32_t heavy = self.shape->heavy_index;
    if (slot->queries && slot->is_measured && heavy) {
        const double heavy_ns = (double)(self.times_ns[heavy + 1] - self.times_ns[heavy]);
        g_array_append_val(self.heavy_ns, heavy_ns);
    }
}

/* Returns how long the calls took. */
static int64_t draw_frame(uint32_t cost, bool is_measured)
{
    const Shape *shape = self.shape;
    Slot *slot = &self.slots[self.frame % WORKLOAD_FRAMES_IN_FLIGHT];
    retire(slot);

    const int64_t start_ns = drt_now_ns();
    glBindFramebuffer(GL_FRAMEBUFFER, self.framebuffer);
    if (slot->queries)
        glQueryCounter(slot->queries[0], GL_TIMESTAMP);
    for (uint32_t i = 0; i < shape->commands; i++) {
        const uint32_t material =
            (self.frame * shape->commands + i) / shape->bind_every % WORKLOAD_MATERIALS;
        if (i % shape->bind_every == 0)
            glUseProgram(self.programs[material]);
        const WorkloadConstants constants = workload_get_constants(shape, i, cost);
        glUniform3f(self.locations[material], (float)constants.index, constants.size,
                    (float)constants.cost);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        if (slot->queries)
            glQueryCounter(slot->queries[i + 1], GL_TIMESTAMP);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    eglSwapBuffers(self.display, self.surface);
    *slot = (Slot){slot->queries, glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), is_measured};
    glFlush();
    self.frame++;
    return drt_now_ns() - start_ns;
}

LoadTimes workload_run(uint32_t cost, uint32_t warm_up, uint32_t frames)
{
    g_array_set_size(self.heavy_ns, 0);
    for (uint32_t i = 0; i < warm_up; i++)
        draw_frame(cost, false);

    /* As much work is in flight when the clock starts as when it stops. */
    int64_t start_ns = drt_now_ns(), busy_ns = 0;
    for (uint32_t i = 0; i < frames; i++)
        busy_ns += draw_frame(cost, true);
    const int64_t elapsed_ns = drt_now_ns() - start_ns;

    for (int i = 0; i < WORKLOAD_FRAMES_IN_FLIGHT; i++)
        retire(&self.slots[i]);
    const GLenum error = glGetError();
    if (error)
        workload_fail("OpenGL reports error 0x%x.", error);
    return (LoadTimes){(double)elapsed_ns / 1e6 / frames, (double)busy_ns / 1e6 / frames,
                       median((double *)self.heavy_ns->data, self.heavy_ns->len), NAN};
}

void workload_close(void)
{
    eglMakeCurrent(self.display, NULL, NULL, NULL);
    eglTerminate(self.display);
    for (int i = 0; i < WORKLOAD_FRAMES_IN_FLIGHT; i++)
        g_free(self.slots[i].queries);
    g_free(self.times_ns);
    g_array_unref(self.heavy_ns);
}
