#include "backends/opengl/programs.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/uses.h"

#include <inttypes.h>

DrtGlObject *drt_gl_find_object(DrtGlGroup *group, GLuint name)
{
    return drt_map_get_pointer(&group->programs, name);
}

static void forget_pipeline(DrtGlObject *program)
{
    uint32_t id = program->pipeline.id;
    if (!id)
        return;
    DrtStream *stream = &program->group->device->stream;
    drt_stream_forget_pipeline(stream, id);
    drt_stream_end_row(stream, &(DrtRow){DRT_TABLE_PIPELINE_DETAILS, id});
    program->pipeline.id = 0;
}

void drt_gl_unref_object(DrtGlObject *object)
{
    if (!object || --object->references)
        return;
    forget_pipeline(object);
    for (size_t i = 0; i < object->shaders.count; i++)
        drt_gl_unref_object(object->shaders.at[i]);
    drt_array_finish(&object->shaders);
    drt_array_finish(&object->stages.bytes);
    free(object);
}

static void unref_value(void *object)
{
    drt_gl_unref_object(object);
}

void drt_gl_finish_programs(DrtGlGroup *group)
{
    drt_map_finish(&group->programs, unref_value);
}

/* Takes the group's lock, whether or not there is such an object. */
static DrtGlObject *lock_object(DrtGlContext *context, GLuint name)
{
    pthread_mutex_lock(&context->group->lock);
    return drt_gl_find_object(context->group, name);
}

static void unlock(DrtGlContext *context)
{
    pthread_mutex_unlock(&context->group->lock);
}

void drt_gl_create_object(DrtGlContext *context, GLuint name, GLenum stage)
{
    DrtGlGroup *group = context->group;
    if (!name)
        return;
    drt_gl_unref_object(lock_object(context, name));
    drt_map_remove(&group->programs, name);
    drt_map_set_copy(&group->programs, name, &(DrtGlObject){1, group, name, stage},
                     sizeof(DrtGlObject));
    unlock(context);
}

void drt_gl_delete_object(DrtGlContext *context, GLuint name)
{
    DrtGlObject *object = lock_object(context, name);
    if (object)
        drt_map_remove(&context->group->programs, name);
    if (object && name == context->program) {
        drt_gl_unref_object(context->deleted_program);
        context->deleted_program = object;
    } else {
        drt_gl_unref_object(object);
    }
    unlock(context);
}

void drt_gl_name_object(DrtGlContext *context, GLuint name, const char *label)
{
    DrtGlObject *object = lock_object(context, name);
    if (object)
        drt_gl_copy_text(object->label, sizeof object->label, label, -1);
    if (object && object->pipeline.id)
        drt_stream_define_pipeline(&context->device->stream, &object->pipeline, label);
    unlock(context);
}

/* Returns its id, which is a hash of it. */
static uint64_t shelve(DrtGlContext *context, const void *code, size_t size_bytes)
{
    return drt_shelve_code(&context->device->shelf, &context->device->stream, code, size_bytes);
}

/* However the program cut the text into strings, it is the same shader. */
static uint64_t shelve_source(DrtGlContext *context, GLsizei count, const GLchar *const *strings,
                              const GLint *lengths)
{
    DrtLines text = {0};
    for (GLsizei i = 0; strings && i < count && strings[i]; i++)
        drt_lines_add(&text, strings[i],
                      lengths && lengths[i] >= 0 ? strnlen(strings[i], lengths[i])
                                                 : strlen(strings[i]));
    uint64_t code =
        text.bytes.count && !text.has_failed ? shelve(context, text.bytes.at, text.bytes.count) : 0;
    drt_array_finish(&text.bytes);
    return code;
}

static void set_code(DrtGlContext *context, GLuint name, uint64_t hash, const char *language)
{
    DrtGlObject *shader = lock_object(context, name);
    if (shader && shader->stage) {
        shader->hash = hash;
        shader->code = language ? hash : 0;
        shader->language = language;
    }
    unlock(context);
}

void drt_gl_set_source(DrtGlContext *context, GLuint shader, GLsizei count,
                       const GLchar *const *strings, const GLint *lengths)
{
    set_code(context, shader, shelve_source(context, count, strings, lengths), "GLSL");
}

void drt_gl_set_binary(DrtGlContext *context, GLsizei count, const GLuint *shaders,
                       const void *binary, GLsizei size_bytes)
{
    static const uint32_t spirv_magic = 0x07230203;
    if (!binary || size_bytes < (GLsizei)sizeof spirv_magic)
        return;
    bool is_spirv = !memcmp(binary, &spirv_magic, sizeof spirv_magic);
    uint64_t hash =
        is_spirv ? shelve(context, binary, size_bytes) : drt_hash_bytes(0, binary, size_bytes);
    for (GLsizei i = 0; shaders && i < count; i++)
        set_code(context, shaders[i], hash, is_spirv ? "" : NULL);
}

void drt_gl_specialise(DrtGlContext *context, GLuint shader, const char *entry, GLuint count,
                       const GLuint *indices, const GLuint *values)
{
    DrtGlObject *known = lock_object(context, shader);
    if (known && entry)
        known->hash = drt_hash_bytes(known->hash, entry, strlen(entry));
    for (GLuint i = 0; known && indices && values && i < count; i++)
        known->hash = drt_hash_add(known->hash, (uint64_t)indices[i] << 32 | values[i]);
    unlock(context);
}

void drt_gl_attach_shader(DrtGlContext *context, GLuint program, GLuint shader)
{
    DrtGlObject *whole = lock_object(context, program);
    DrtGlObject *part = drt_gl_find_object(context->group, shader);
    for (size_t i = 0; whole && i < whole->shaders.count; i++)
        part = whole->shaders.at[i] == part ? NULL : part;
    if (whole && !whole->stage && part && part->stage && drt_array_push(&whole->shaders, part))
        part->references++;
    unlock(context);
}

void drt_gl_detach_shader(DrtGlContext *context, GLuint program, GLuint shader)
{
    DrtGlObject *whole = lock_object(context, program);
    for (size_t i = 0; whole && i < whole->shaders.count; i++) {
        if (whole->shaders.at[i]->name == shader) {
            drt_gl_unref_object(whole->shaders.at[i]);
            whole->shaders.at[i] = whole->shaders.at[--whole->shaders.count];
            break;
        }
    }
    unlock(context);
}

DrtCompiling drt_gl_begin_compiling(DrtGlContext *context)
{
    if (context->has_swapped) {
        drt_gl_submit(context);
        context->has_submitted = false;
    }
    return (DrtCompiling){drt_now_ns(), .count = 1};
}

void drt_gl_compile(DrtGlContext *context, GLuint shader, const DrtCompiling *call)
{
    DrtStream *stream = &context->device->stream;
    const DrtGlObject *known = lock_object(context, shader);
    DrtRow row = drt_compiling_describe(call, 0, DRT_COMPILED_SHADER, known ? known->hash : 0);
    unlock(context);
    drt_stream_send_row(stream, &row);
}

typedef struct {
    uint64_t hash; /* a sum, so the same in any order */
    DrtPipelineKind kind;
    char name[512];
    DrtLines stages;
} Description;

static void describe_shader(Description *description, const DrtGlObject *shader, const char *stage)
{
    drt_text_append(description->name, sizeof description->name - DRT_HASH_SUFFIX_BYTES, " + ",
                    shader->label);
    DrtLines *line = &description->stages;
    drt_lines_add_field(line, stage, '\t');
    if (shader->code)
        drt_lines_print(line, "%016" PRIx64, shader->code);
    drt_lines_put(line, shader->language && *shader->language ? "\tmain\t\t" : "\t\t\t");
    drt_lines_add_field(line, shader->label, '\t');
    drt_lines_add_field(line, shader->language ?: "", '\n');
    description->hash += drt_hash_add(shader->hash, shader->stage);
    if (shader->stage == GL_COMPUTE_SHADER)
        description->kind = DRT_PIPELINE_COMPUTE;
}

static void describe_shaders(Description *description, DrtGlObject *const *shaders, size_t count)
{
    for (const DrtGlStage *stage = drt_gl_stages; stage < drt_gl_stages + DRT_GL_STAGES; stage++) {
        for (size_t i = 0; i < count; i++) {
            if (shaders[i]->stage == stage->type)
                describe_shader(description, shaders[i], stage->name);
        }
    }
    drt_pipeline_name_add_hash(description->name, description->hash);
}

/* The program takes over the description's lines. */
static void define(DrtGlContext *context, DrtGlObject *program, const Description *description,
                   const DrtCompiling *call)
{
    DrtStream *stream = &context->device->stream;
    forget_pipeline(program);
    program->pipeline = (DrtPipelineMessage){description->hash, 0, description->kind};
    drt_stream_define_pipeline(stream, &program->pipeline,
                               *program->label ? program->label : description->name);
    drt_array_finish(&program->stages.bytes);
    program->stages = description->stages;
    program->is_unused = true;
    *drt_gl_get_unused_flag(context->group, program->name) = true;
    drt_gl_change_program(context);
    if (!program->pipeline.id)
        return;

    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS, program->pipeline.id};
    drt_row_set(&details, DRT_DETAILS_MADE_AS, DRT_COMPILED_PIPELINE);
    drt_row_set(&details, DRT_DETAILS_CREATED, call->end_ns);
    drt_row_set(&details, DRT_DETAILS_COMPILE_NS, call->end_ns - call->start_ns);
    drt_row_set_lines(&details, DRT_DETAILS_STAGES, &program->stages);
    drt_stream_keep_row(stream, &details);

    DrtRow compile = drt_compiling_describe(call, 0, DRT_COMPILED_PIPELINE, description->hash);
    drt_row_set(&compile, DRT_COMPILE_PIPELINE, program->pipeline.id);
    drt_stream_send_row(stream, &compile);
}

void drt_gl_link(DrtGlContext *context, GLuint program, const void *binary, GLsizei size_bytes,
                 const DrtCompiling *call)
{
    Description description = {binary && size_bytes > 0 ? drt_hash_bytes(0, binary, size_bytes)
                                                        : 0};
    DrtGlObject *known = lock_object(context, program);
    if (known && !binary)
        describe_shaders(&description, known->shaders.at, known->shaders.count);
    if (known && !known->stage)
        define(context, known, &description, call);
    unlock(context);
}

void drt_gl_create_linked(DrtGlContext *context, GLuint program, GLenum stage, GLsizei count,
                          const GLchar *const *strings, const DrtCompiling *call)
{
    uint64_t code = shelve_source(context, count, strings, NULL);
    DrtGlObject shader = {.stage = stage, .hash = code, .code = code, .language = "GLSL"};
    Description description = {0};
    drt_gl_create_object(context, program, 0);
    DrtGlObject *known = lock_object(context, program);
    if (known) {
        describe_shaders(&description, &(DrtGlObject *){&shader}, 1);
        define(context, known, &description, call);
    }
    unlock(context);
}
