/* Shaders, programs and program pipelines, as the session's pipelines.
 *
 * Each link makes a pipeline, whose hash is that of its shaders' sources, and so does each set of
 * programs that a program pipeline draws with. The driver is asked nothing, which would make it
 * finish a compile that it is doing on another thread.
 *
 * For the context's thread, after the program's call, unless a function says otherwise. */
#pragma once

#include "backends/opengl/batch.h"
#include "engine/agent/compiles.h"
#include "engine/agent/text.h"

#define DRT_GL_LABEL_BYTES 128

/* A shader or a program, which share their names. Under the group's lock. */
typedef struct DrtGlObject {
    unsigned references;
    DrtGlGroup *group;
    GLuint name;
    GLenum stage; /* 0 in a program */
    uint64_t hash;
    uint64_t code;        /* its id in the table of code, or 0 */
    const char *language; /* of that; empty for SPIR-V */
    char label[DRT_GL_LABEL_BYTES];

    DRT_ARRAY(struct DrtGlObject *) shaders;
    bool is_unused;
    DrtPipelineMessage pipeline; /* since it was last linked */
    DrtLines stages;
} DrtGlObject;

/* Before a call that compiles. The GPU may fall idle meanwhile, which no pass should be charged. */
DrtCompiling drt_gl_begin_compiling(DrtGlContext *context);

/* With a stage of 0, a program. */
void drt_gl_create_object(DrtGlContext *context, GLuint name, GLenum stage);
void drt_gl_delete_object(DrtGlContext *context, GLuint name);
void drt_gl_name_object(DrtGlContext *context, GLuint name, const char *label);
void drt_gl_set_source(DrtGlContext *context, GLuint shader, GLsizei count,
                       const GLchar *const *strings, const GLint *lengths);
void drt_gl_set_binary(DrtGlContext *context, GLsizei count, const GLuint *shaders,
                       const void *binary, GLsizei size_bytes);
void drt_gl_specialise(DrtGlContext *context, GLuint shader, const char *entry, GLuint count,
                       const GLuint *indices, const GLuint *values);
void drt_gl_attach_shader(DrtGlContext *context, GLuint program, GLuint shader);
void drt_gl_detach_shader(DrtGlContext *context, GLuint program, GLuint shader);

void drt_gl_compile(DrtGlContext *context, GLuint shader, const DrtCompiling *call);
/* `binary` is NULL unless the program was loaded from one. */
void drt_gl_link(DrtGlContext *context, GLuint program, const void *binary, GLsizei size_bytes,
                 const DrtCompiling *call);
void drt_gl_create_linked(DrtGlContext *context, GLuint program, GLenum stage, GLsizei count,
                          const GLchar *const *strings, const DrtCompiling *call);

/* Both need the group's lock. */
DrtGlObject *drt_gl_find_object(DrtGlGroup *group, GLuint name);
void drt_gl_unref_object(DrtGlObject *object);

/* Any thread, once the group has no context. */
void drt_gl_finish_programs(DrtGlGroup *group);
