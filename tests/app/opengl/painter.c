/* painter SCENE [FRAMES]: an OpenGL program without a display, whose work is known. Each frame has
 * draws of 3, 6 and 9 vertices, and each draw covers the 16 by 16 pixels once. It fails if OpenGL
 * ever shows it what it would not without a profiler. With 0 frames it goes on for ever. */
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <glib.h>

#define SIDE 16
#define LOOK_UP(name) ((typeof(&(name)))eglGetProcAddress(#name))

static void draw(int vertices)
{
    glDrawArrays(GL_TRIANGLES, 0, vertices);
}

static void play_plain(int frame)
{
    draw(3);
    draw(6);
    draw(9);
}

static void count_own(GLenum target, int vertices, GLuint expected)
{
    GLuint query = 0, result = 0;
    GLint current = -1;
    glGetQueryiv(target, GL_CURRENT_QUERY, &current);
    g_assert_cmpint(current, ==, 0);
    glGenQueries(1, &query);
    glBeginQuery(target, query);
    draw(vertices);
    glEndQuery(target);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &result);
    g_assert_cmpuint(result, ==, expected);
    glDeleteQueries(1, &query);
}

static void play_queries(int frame)
{
    draw(3);
    count_own(GL_VERTICES_SUBMITTED, 6, 6);
    count_own(GL_ANY_SAMPLES_PASSED, 9, GL_TRUE);
}

/* The query is begun where no hook sees it. */
static void play_list(int frame)
{
    const GLuint query = 1000;
    GLuint samples = 0;
    draw(3);
    if (frame == 0) {
        glNewList(1, GL_COMPILE_AND_EXECUTE);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        glEndList();
    } else {
        glCallList(1);
    }
    draw(6);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    g_assert_cmpuint(samples, ==, SIDE * SIDE);
    draw(9);
}

static void play_error(int frame)
{
    glEnable(GL_TRIANGLES);
    play_plain(frame);
    g_assert_cmpuint(glGetError(), ==, GL_INVALID_ENUM);
}

/* These two count a draw themselves in the last frames, with the driver of vendor.c. */
#define FIRST_OWN_FRAME 4

static void play_amd(int frame)
{
    GLuint monitor = 0, results[3] = {0};
    draw(3);
    if (frame < FIRST_OWN_FRAME)
        return;
    LOOK_UP(glGenPerfMonitorsAMD)(1, &monitor);
    LOOK_UP(glSelectPerfMonitorCountersAMD)(monitor, GL_TRUE, 7, 1, &(GLuint){12});
    LOOK_UP(glBeginPerfMonitorAMD)(monitor);
    draw(6);
    LOOK_UP(glEndPerfMonitorAMD)(monitor);
    glFinish();
    LOOK_UP(glGetPerfMonitorCounterDataAMD)
    (monitor, GL_PERFMON_RESULT_AMD, sizeof results, results, NULL);
    g_assert_cmpuint(results[2], ==, 18);
}

static void play_intel(int frame)
{
    GLuint query = 0, written_bytes = 0;
    guint64 results[3] = {0};
    draw(3);
    if (frame < FIRST_OWN_FRAME)
        return;
    LOOK_UP(glCreatePerfQueryINTEL)(2, &query);
    LOOK_UP(glBeginPerfQueryINTEL)(query);
    draw(6);
    LOOK_UP(glEndPerfQueryINTEL)(query);
    glFinish();
    LOOK_UP(glGetPerfQueryDataINTEL)
    (query, GL_PERFQUERY_DONOT_FLUSH_INTEL, sizeof results, results, &written_bytes);
    g_assert_cmpuint(results[2], ==, 384);
}

static GLuint make_texture(const char *name)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glObjectLabel(GL_TEXTURE, texture, -1, name);
    return texture;
}

static void play_memory(int frame)
{
    play_plain(frame);
    if (frame != 1)
        return;
    GLuint buffers[3], target = 0;
    glGenBuffers(3, buffers);
    const char *const names[] = {"Mesh", "Stream", "Gone"};
    for (int i = 0; i < 3; i++) {
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glObjectLabel(GL_BUFFER, buffers[i], -1, names[i]);
        for (int turn = 0; turn < (i == 1 ? 1000 : 1); turn++)
            glBufferData(GL_ARRAY_BUFFER, 5000 - turn % 7, NULL, GL_STATIC_DRAW);
    }
    glDeleteBuffers(1, &buffers[2]);

    make_texture("Mipmapped");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 64, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glGenerateMipmap(GL_TEXTURE_2D);
    make_texture("Compressed");
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_COMPRESSED_RED_RGTC1, 64, 64);
    make_texture("Packed");
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R11F_G11F_B10F, 10, 10);
    make_texture("Half");
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA16F, 10, 10);
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_DEPTH24_STENCIL8, 10, 10);
    glObjectLabel(GL_RENDERBUFFER, target, -1, "Depth");
}

static void attach_shader(GLuint program, GLenum stage, const char *body)
{
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){"#version 130\n", body}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void use_program(void)
{
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER,
                  "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, "
                  "gl_VertexID == 2 ? 3 : -1, 0, 1); }\n");
    attach_shader(program, GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(0.25); }\n");
    glLinkProgram(program);
    glObjectLabel(GL_PROGRAM, program, -1, "Paint");
    glUseProgram(program);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(int frame);
    } scenes[] = {{"plain", play_plain},  {"queries", play_queries}, {"list", play_list},
                  {"error", play_error},  {"amd", play_amd},         {"intel", play_intel},
                  {"memory", play_memory}};
    size_t scene = 0;
    while (argc > 1 && scene < G_N_ELEMENTS(scenes) && !g_str_equal(scenes[scene].name, argv[1]))
        scene++;
    g_assert_cmpuint(scene, <, G_N_ELEMENTS(scenes));
    const int frames = argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 6;

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config = NULL;
    const EGLint needs[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                            EGL_NONE};
    g_assert_true(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
                  eglChooseConfig(display, needs, &config, 1, &(EGLint){0}));
    EGLContext context = eglCreateContext(display, config, NULL, NULL);
    EGLSurface surface = eglCreatePbufferSurface(
        display, config, (EGLint[]){EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE});
    g_assert_true(eglMakeCurrent(display, surface, surface, context));

    use_program();
    for (int frame = 0; frame < frames || !frames; frame++) {
        scenes[scene].play(frame);
        g_assert_cmpuint(glGetError(), ==, GL_NO_ERROR);
        eglSwapBuffers(display, surface);
        /* Swapping a pbuffer flushes nothing, and the GPU would never catch up. */
        glFlush();
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    glFinish();
    g_assert_cmpuint(glGetError(), ==, GL_NO_ERROR);
    return 0;
}
