#include "backends/opengl/uses.h"

#include "backends/opengl/arguments.h"
#include "backends/opengl/programs.h"
#include "backends/opengl/targets.h"

/* A first use that took less has compiled nothing. */
#define MIN_COMPILE_NS 200000
#define COMPUTE_STAGE (DRT_GL_STAGES - 1)

const DrtGlStage drt_gl_stages[DRT_GL_STAGES] = {
    {GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT, "VERTEX"},
    {GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT, "TESSELLATION_CONTROL"},
    {GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT, "TESSELLATION_EVALUATION"},
    {GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT, "GEOMETRY"},
    {GL_TASK_SHADER_NV, GL_TASK_SHADER_BIT_NV, "TASK"},
    {GL_MESH_SHADER_NV, GL_MESH_SHADER_BIT_NV, "MESH"},
    {GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT, "FRAGMENT"},
    {GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT, "COMPUTE"},
};

typedef struct {
    DrtGlObject *programs[DRT_GL_STAGES];
    char label[DRT_GL_LABEL_BYTES];
} ProgramPipeline;

static ProgramPipeline *get_program_pipeline(DrtGlContext *context, GLuint name)
{
    return name ? drt_map_get_pointer(&context->program_pipelines, name)
                      ?: drt_map_set_copy(&context->program_pipelines, name, &(ProgramPipeline){0},
                                          sizeof(ProgramPipeline))
                : NULL;
}

static void free_program_pipeline(void *data)
{
    ProgramPipeline *set = data;
    for (size_t i = 0; set && i < DRT_GL_STAGES; i++)
        drt_gl_unref_object(set->programs[i]);
    free(set);
}

void drt_gl_use_program_stages(DrtGlContext *context, GLuint name, GLbitfield stages,
                               GLuint program)
{
    ProgramPipeline *set = get_program_pipeline(context, name);
    pthread_mutex_lock(&context->group->lock);
    DrtGlObject *object = drt_gl_find_object(context->group, program);
    for (size_t i = 0; set && i < DRT_GL_STAGES; i++) {
        if (!(stages & drt_gl_stages[i].bit))
            continue;
        if (object)
            object->references++;
        drt_gl_unref_object(set->programs[i]);
        set->programs[i] = object;
    }
    pthread_mutex_unlock(&context->group->lock);
    drt_gl_change_program(context);
}

void drt_gl_delete_program_pipelines(DrtGlContext *context, GLsizei count, const GLuint *names)
{
    pthread_mutex_lock(&context->group->lock);
    for (GLsizei i = 0; names && i < count; i++) {
        if (names[i])
            free_program_pipeline(drt_map_remove_pointer(&context->program_pipelines, names[i]));
        if (names[i] == context->program_pipeline)
            context->program_pipeline = 0;
    }
    pthread_mutex_unlock(&context->group->lock);
    drt_gl_change_program(context);
}

void drt_gl_finish_program_uses(DrtGlContext *context)
{
    pthread_mutex_lock(&context->group->lock);
    drt_map_finish(&context->program_pipelines, free_program_pipeline);
    drt_gl_unref_object(context->deleted_program);
    pthread_mutex_unlock(&context->group->lock);
}

void drt_gl_set_label(DrtGlContext *context, GLenum type, GLuint name, const char *text,
                      GLsizei length)
{
    char label[DRT_GL_LABEL_BYTES];
    drt_gl_copy_text(label, sizeof label, text, length);
    ProgramPipeline *set;
    switch (type) {
    case GL_PROGRAM:
    case GL_SHADER:
    case GL_PROGRAM_OBJECT_EXT:
    case GL_SHADER_OBJECT_EXT:
        drt_gl_name_object(context, name, label);
        break;
    case GL_PROGRAM_PIPELINE:
    case GL_PROGRAM_PIPELINE_OBJECT_EXT:
        if ((set = get_program_pipeline(context, name)))
            memcpy(set->label, label, sizeof label);
        drt_gl_change_program(context);
        break;
    case GL_FRAMEBUFFER:
        drt_gl_name_framebuffer(context, name, label);
        break;
    }
}

void drt_gl_begin_first_use(DrtGlContext *context)
{
    context->may_use_first = false;
    *drt_gl_get_unused_flag(context->group, context->program) = false;
    pthread_mutex_lock(&context->group->lock);
    DrtGlObject *program = drt_gl_find_object(context->group, context->program);
    if (program && program->is_unused) {
        program->is_unused = false;
        context->first_use_ns = drt_stream_begin_span(&context->device->stream);
    }
    pthread_mutex_unlock(&context->group->lock);
}

void drt_gl_end_first_use(DrtGlContext *context)
{
    DrtCompiling call = {context->first_use_ns, .count = 1};
    context->first_use_ns = 0;
    if (drt_now_ns() - call.start_ns < MIN_COMPILE_NS)
        return;
    DrtStream *stream = &context->device->stream;
    drt_compiling_end(stream, &call, DRT_GL_FIRST_USE);

    pthread_mutex_lock(&context->group->lock);
    const DrtGlObject *program = drt_gl_find_object(context->group, context->program);
    const DrtPipelineMessage pipeline = program ? program->pipeline : (DrtPipelineMessage){0};
    pthread_mutex_unlock(&context->group->lock);
    DrtRow row = drt_compiling_describe(&call, 0, DRT_COMPILED_FIRST_USE, pipeline.shader_hash);
    drt_row_set(&row, DRT_COMPILE_PIPELINE, pipeline.id);
    drt_stream_send_row(stream, &row);
}

/* For a pipeline that no link has made. */
static void keep_details(DrtStream *stream, uint32_t id, const DrtGlObject *const *programs,
                         size_t count)
{
    DrtLines stages = {0};
    for (size_t i = 0; i < count; i++)
        drt_lines_add(&stages, programs[i]->stages.bytes.at, programs[i]->stages.bytes.count);
    DrtRow details = {DRT_TABLE_PIPELINE_DETAILS, id};
    drt_row_set(&details, DRT_DETAILS_MADE_AS, count ? DRT_COMPILED_SHADER : DRT_COMPILED_PIPELINE);
    drt_row_set_lines(&details, DRT_DETAILS_STAGES, &stages);
    if (id)
        drt_stream_keep_row(stream, &details);
    drt_array_finish(&stages.bytes);
}

/* Needs the device's lock. */
static void define_fixed_function(DrtGlDevice *device)
{
    device->fixed_function.shader_hash = drt_hash_add(0, GL_FIXED_ONLY);
    drt_stream_define_pipeline(&device->stream, &device->fixed_function,
                               device->has_assembly ? "Fixed function or assembly programs"
                                                    : "Fixed function");
    keep_details(&device->stream, device->fixed_function.id, NULL, 0);
}

void drt_gl_note_assembly(DrtGlContext *context)
{
    DrtGlDevice *device = context->device;
    pthread_mutex_lock(&device->lock);
    if (!device->has_assembly) {
        device->has_assembly = true;
        define_fixed_function(device);
    }
    pthread_mutex_unlock(&device->lock);
}

static uint32_t get_fixed_function(DrtGlDevice *device)
{
    pthread_mutex_lock(&device->lock);
    if (!device->fixed_function.id)
        define_fixed_function(device);
    uint32_t id = device->fixed_function.id;
    pthread_mutex_unlock(&device->lock);
    return id;
}

/* The programs of its graphics stages, each once. Returns how many. */
static size_t list_programs(const ProgramPipeline *set, const DrtGlObject **programs)
{
    size_t count = 0;
    for (size_t stage = 0; stage < COMPUTE_STAGE; stage++) {
        const DrtGlObject *program = set->programs[stage];
        for (size_t i = 0; i < count; i++)
            program = programs[i] == program ? NULL : program;
        if (program && program->pipeline.id)
            programs[count++] = program;
    }
    return count;
}

static uint32_t identify_set(DrtGlDevice *device, const ProgramPipeline *set)
{
    const DrtGlObject *programs[DRT_GL_STAGES];
    size_t count = list_programs(set, programs);
    DrtPipelineMessage pipeline = {0};
    char name[DRT_GL_STAGES * DRT_GL_LABEL_BYTES] = "";
    for (size_t i = 0; i < count; i++) {
        pipeline.shader_hash += programs[i]->pipeline.shader_hash;
        drt_text_append(name, sizeof name, " + ", programs[i]->label);
    }
    const char *label = *set->label ? set->label : name;
    uint64_t key = drt_hash_bytes(pipeline.shader_hash, label, strlen(label)) | 1;
    pthread_mutex_lock(&device->lock);
    pipeline.id = drt_map_get(&device->program_sets, key);
    if (!pipeline.id && count) {
        drt_stream_define_pipeline(&device->stream, &pipeline, label);
        keep_details(&device->stream, pipeline.id, programs, count);
        if (pipeline.id)
            drt_map_set(&device->program_sets, key, pipeline.id);
    }
    pthread_mutex_unlock(&device->lock);
    return pipeline.id;
}

/* Needs the group's lock. */
static DrtGlObject *find_program(DrtGlContext *context, const ProgramPipeline *set)
{
    if (!context->program)
        return set ? set->programs[COMPUTE_STAGE] : NULL;
    DrtGlObject *deleted = context->deleted_program;
    return drt_gl_find_object(context->group, context->program)
               ?: deleted && deleted->name == context->program ? deleted
                                                               : NULL;
}

uint32_t drt_gl_find_pipeline(DrtGlContext *context, DrtPipelineKind kind)
{
    if (context->is_program_unknown) {
        if (!drt_gl_may_call(context))
            return 0;
        context->program = drt_gl_get_integer(context, GL_CURRENT_PROGRAM);
        context->is_program_unknown = false;
    }
    const ProgramPipeline *set = get_program_pipeline(context, context->program_pipeline);
    if (!context->program && !set)
        return kind == DRT_PIPELINE_GRAPHICS ? get_fixed_function(context->device) : 0;

    pthread_mutex_lock(&context->group->lock);
    uint32_t id = 0;
    if (!context->program && kind == DRT_PIPELINE_GRAPHICS) {
        id = identify_set(context->device, set);
    } else {
        const DrtGlObject *program = find_program(context, set);
        id = program ? program->pipeline.id : 0;
    }
    pthread_mutex_unlock(&context->group->lock);
    return id;
}
