#include "tests/backends/opengl/workload/stage.h"

#include "engine/agent/hash.h"

struct Executed executed;
EGLDisplay display;

void fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    _Exit(1);
}

static void open_display(void)
{
    const char *driver = getenv("DRT_TEST_GL");
    EGLDeviceEXT device = NULL;
    if (driver && !strcmp(driver, "device"))
        REQUIRE(((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device,
                                                                                     &(EGLint){0}));
    display = eglGetPlatformDisplay(
        device ? EGL_PLATFORM_DEVICE_EXT : EGL_PLATFORM_SURFACELESS_MESA, device, NULL);
    REQUIRE(eglInitialize(display, NULL, NULL));
}

void stage_enter(const Stage *stage)
{
    REQUIRE(eglBindAPI(stage->profile == PROFILE_ES ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    REQUIRE(eglMakeCurrent(display, stage->surface, stage->surface, stage->context));
}

Stage stage_open(Profile profile, const Stage *shared)
{
    if (!display)
        open_display();
    bool is_es = profile == PROFILE_ES;
    /* clang-format off */
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, is_es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8,
        EGL_NONE};
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4,
        EGL_CONTEXT_MINOR_VERSION, is_es ? 1 : 3,
        is_es ? EGL_NONE : EGL_CONTEXT_OPENGL_PROFILE_MASK,
        profile == PROFILE_CORE ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT
                                : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE,
        EGL_NONE};
    /* clang-format on */
    EGLConfig config;
    EGLint count = 0;
    REQUIRE(eglChooseConfig(display, wanted, &config, 1, &count) && count);
    REQUIRE(eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
    Stage stage = {
        profile, eglCreateContext(display, config, shared ? shared->context : NULL, attributes),
        eglCreatePbufferSurface(display, config,
                                (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE})};
    REQUIRE(stage.context && stage.surface);
    stage_enter(&stage);
    GLuint vertices;
    GL(GenVertexArrays)(1, &vertices);
    GL(BindVertexArray)(vertices);
    return stage;
}

void stage_swap(const Stage *stage)
{
    REQUIRE(eglSwapBuffers(display, stage->surface));
    executed.swaps++;
}

void stage_close(const Stage *stage)
{
    REQUIRE(eglMakeCurrent(display, NULL, NULL, NULL));
    REQUIRE(eglDestroyContext(display, stage->context));
    REQUIRE(eglDestroySurface(display, stage->surface));
}

#define BOTH(text)                                                                                 \
    {                                                                                              \
        "#version 430\n" text, "#version 310 es\nprecision highp float;\n" text                    \
    }

const char *get_source(const Stage *stage, GLenum type)
{
    static const char *const vertex[] =
        BOTH("#ifndef GL_ES\nout gl_PerVertex { vec4 gl_Position; };\n#endif\n"
             "void main() {\n"
             "    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);\n"
             "}\n");
    static const char *const fragment[] = BOTH("layout(location = 0) uniform int rounds;\n"
                                               "layout(location = 0) out vec4 colour;\n"
                                               "void main() {\n"
                                               "    colour = gl_FragCoord / 128.0;\n"
                                               "    for (int i = 0; i < rounds; i++)\n"
                                               "        colour = sin(colour.yzwx * 3.0 + 1.0);\n"
                                               "}\n");
    static const char *const compute[] = BOTH("layout(local_size_x = 1) in;\n"
                                              "layout(binding = 0) buffer Sum { uint sum; };\n"
                                              "void main() { atomicAdd(sum, 1u); }\n");
    return (type == GL_VERTEX_SHADER     ? vertex
            : type == GL_FRAGMENT_SHADER ? fragment
                                         : compute)[stage->profile == PROFILE_ES];
}

static void attach(const Stage *stage, GLuint program, GLenum type)
{
    GLuint shader = GL(CreateShader)(type);
    GL(ShaderSource)(shader, 1, &(const char *){get_source(stage, type)}, NULL);
    GL(CompileShader)(shader);
    GL(AttachShader)(program, shader);
    GL(DeleteShader)(shader);
}

static GLuint link_program(GLuint program, const char *label)
{
    GLint is_linked = 0;
    GL(LinkProgram)(program);
    GL(GetProgramiv)(program, GL_LINK_STATUS, &is_linked);
    REQUIRE(is_linked);
    GL(ObjectLabel)(GL_PROGRAM, program, -1, label);
    return program;
}

GLuint make_painter(const Stage *stage, const char *label)
{
    GLuint program = GL(CreateProgram)();
    attach(stage, program, GL_VERTEX_SHADER);
    attach(stage, program, GL_FRAGMENT_SHADER);
    return link_program(program, label);
}

GLuint make_counter(const Stage *stage)
{
    GLuint program = GL(CreateProgram)();
    attach(stage, program, GL_COMPUTE_SHADER);
    return link_program(program, "Counter");
}

GLuint make_texture(GLenum format, int width, int height)
{
    GLuint texture;
    GL(GenTextures)(1, &texture);
    GL(BindTexture)(GL_TEXTURE_2D, texture);
    GL(TexStorage2D)(GL_TEXTURE_2D, 2, format, width, height);
    return texture;
}

void paint(void)
{
    DRAW(GL(DrawArrays)(GL_TRIANGLES, 0, 3));
}

void print_picture(void)
{
    uint32_t pixels[WIDTH * HEIGHT];
    GL(ReadPixels)(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("picture %08x error %x\n", (uint32_t)drt_hash_bytes(0, pixels, sizeof pixels),
           GL(GetError)());
}

void print_executed(void)
{
    printf("executed %u draws %u dispatches %u swaps\n", executed.draws, executed.dispatches,
           executed.swaps);
    fflush(stdout);
}
