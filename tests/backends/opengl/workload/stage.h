/* What the OpenGL scenes share: EGL without a display, functions by eglGetProcAddress, a few
 * programs, and a count of what was executed.
 *
 * DRT_TEST_GL=device takes EGL's first device in place of Mesa's surfaceless platform. Whatever
 * fails ends the process.
 *
 * Any thread. */
#pragma once

#include "tests/backends/opengl/workload/sizes.h"

#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define GPU_DISJOINT 0x8fbb

#define GL(name) ((typeof(&gl##name))eglGetProcAddress("gl" #name))
#define DRAW(call) ((void)executed.draws++, call)
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

typedef enum {
    PROFILE_CORE,
    PROFILE_COMPATIBLE,
    PROFILE_ES,
} Profile;

typedef struct {
    Profile profile;
    EGLContext context;
    EGLSurface surface;
} Stage;

extern struct Executed {
    _Atomic unsigned draws;
    _Atomic unsigned dispatches;
    _Atomic unsigned swaps;
} executed;

extern EGLDisplay display;

_Noreturn void fail(const char *what, const char *file, int line);

/* Makes a context with a pbuffer, and makes it current. `shared` may be NULL. */
Stage stage_open(Profile profile, const Stage *shared);
void stage_enter(const Stage *stage);
void stage_swap(const Stage *stage);
/* As SDL and GLFW do: it is released first. */
void stage_close(const Stage *stage);

/* The vertex shader covers the viewport with three vertices. The fragment shader loops as often as
 * the uniform at location 0 says. */
const char *get_source(const Stage *stage, GLenum type);
GLuint make_painter(const Stage *stage, const char *label);
GLuint make_counter(const Stage *stage);
GLuint make_texture(GLenum format, int width, int height);
void paint(void);

/* Prints a hash of the pbuffer's pixels, and the pending error. */
void print_picture(void);
/* Prints all that `executed` holds. */
void print_executed(void);
