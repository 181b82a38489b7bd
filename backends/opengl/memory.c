#include "backends/opengl/memory.h"

#include "backends/opengl/abilities.h"
#include "backends/opengl/arguments.h"
#include "backends/opengl/formats.h"
#include "engine/agent/text.h"

/* A buffer that is given this many sizes is being streamed through, perhaps for each draw. From
 * then on it is listed with its largest. */
#define STREAMED_SIZES 8

typedef struct {
    DrtInventory *inventory;
    bool is_listed;
    uint64_t id;
    int64_t size_bytes; /* 0 if it is not known */
    uint32_t sizes;     /* how many a buffer has had */
    DrtGlImage shape;
    char *label;
} Resource;

void drt_gl_add_heap(DrtGlDevice *device, const DrtGlContext *context)
{
    const GLint size_kib =
        drt_gl_has_extension(context, "GL_NVX_gpu_memory_info")
            ? drt_gl_get_integer(context, GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX)
            : 0;
    drt_inventory_add_heap(&device->inventory, (uint64_t)DRT_MAX(size_kib, 0) << 10,
                           DRT_HEAP_ON_DEVICE);
}

void drt_gl_sample_heap(DrtStream *stream, int64_t now_ns)
{
    DrtInventory *inventory = &((DrtGlDevice *)stream)->inventory;
    if (drt_inventory_is_due(inventory, now_ns))
        drt_inventory_sample(inventory, now_ns, &(DrtBudget){0});
}

static uint64_t get_key(GLenum kind, GLuint name)
{
    return kind == GL_BUFFER ? UINT64_C(2) << 32 | name : drt_gl_image_key(kind, name);
}

/* Needs the group's lock. */
static Resource *get_resource(DrtGlGroup *group, uint64_t key)
{
    return drt_map_get_pointer(&group->resources, key)
               ?: drt_map_set_copy(&group->resources, key, &(Resource){&group->device->inventory},
                                   sizeof(Resource));
}

static void resize(Resource *resource, int64_t size_bytes)
{
    drt_inventory_charge(resource->inventory, 0, size_bytes - resource->size_bytes);
    resource->size_bytes = size_bytes;
}

static void unlist(Resource *resource)
{
    resize(resource, 0);
    drt_inventory_remove(resource->inventory, resource->id);
}

static uint32_t get_type(DrtInventory *inventory, GLenum sort, GLenum usage, GLenum format)
{
    const uint64_t key = drt_hash_add(drt_hash_add(sort, usage), format) | 1;
    const uint32_t type = drt_inventory_find_type(inventory, key);
    if (type)
        return type;
    static const char *const hints[] = {"STREAM_DRAW",  "STREAM_READ",  "STREAM_COPY", "",
                                        "STATIC_DRAW",  "STATIC_READ",  "STATIC_COPY", "",
                                        "DYNAMIC_DRAW", "DYNAMIC_READ", "DYNAMIC_COPY"};
    char uses[128] = "", format_name[64] = "";
    if (sort)
        drt_gl_append_word(uses, sizeof uses, sort);
    if (usage - GL_STREAM_DRAW < DRT_COUNT(hints))
        drt_text_append(uses, sizeof uses, ", ", hints[usage - GL_STREAM_DRAW]);
    if (format)
        drt_gl_append_word(format_name, sizeof format_name, format);
    return drt_inventory_add_type(inventory, key, uses, format_name);
}

/* New storage is a new resource, in place of the old. */
static void list(Resource *resource, DrtResourceKind kind, uint32_t type, int64_t size_bytes,
                 DrtRow *row)
{
    unlist(resource);
    resize(resource, size_bytes);
    if (size_bytes || kind == DRT_RESOURCE_BUFFER)
        drt_row_set(row, DRT_RESOURCE_SIZE, size_bytes);
    drt_row_set(row, DRT_RESOURCE_HEAP, 0);
    resource->id = drt_inventory_add(resource->inventory, kind, type, row);
    resource->is_listed = true;
    if (resource->label)
        drt_inventory_name(resource->inventory, resource->id, resource->label);
}

static GLuint find_bound(DrtGlContext *context, GLenum target)
{
    const GLuint bindings[][3] = {
        {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, context->buffers.array},
        {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING, context->buffers.element},
        {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, context->buffers.uniform},
        {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, context->buffers.unpack},
        {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, context->buffers.storage},
        {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
        {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
        {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
        {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
        {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
        {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING},
        {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING},
        {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING},
        {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
        {GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING},
    };
    for (size_t i = 0; i < DRT_COUNT(bindings); i++) {
        if (bindings[i][0] != target)
            continue;
        if (bindings[i][2] || context->hold == DRT_GL_IN_PRIMITIVE)
            return bindings[i][2];
        const GLuint name = drt_gl_get_integer(context, bindings[i][1]);
        drt_gl_bind_buffer(context, target, name);
        return name;
    }
    return 0;
}

void drt_gl_define_buffer(DrtGlContext *context, GLenum target, GLuint name, GLsizeiptr size_bytes,
                          GLenum usage)
{
    DrtGlGroup *group = context->group;
    name = name ?: find_bound(context, target);
    if (!name || size_bytes < 0)
        return;
    pthread_mutex_lock(&group->lock);
    Resource *buffer = get_resource(group, get_key(GL_BUFFER, name));
    if (buffer && (!buffer->is_listed || size_bytes > buffer->size_bytes ||
                   (size_bytes < buffer->size_bytes && buffer->sizes < STREAMED_SIZES))) {
        buffer->sizes++;
        list(buffer, DRT_RESOURCE_BUFFER, get_type(buffer->inventory, target, usage, 0), size_bytes,
             &(DrtRow){DRT_TABLE_RESOURCES});
    }
    pthread_mutex_unlock(&group->lock);
}

uint64_t drt_gl_list_image(DrtGlGroup *group, uint64_t key, const DrtGlImage *image)
{
    Resource *resource = get_resource(group, key);
    if (!resource)
        return 0;
    const DrtGlImage old = resource->shape;
    const bool is_same = resource->is_listed && old.format == image->format &&
                         old.width == image->width && old.height == image->height &&
                         old.depth == image->depth && old.samples == image->samples;
    /* Giving one level again leaves the others as they are. */
    if (is_same && image->levels <= old.levels)
        return resource->id;

    resource->shape = *image;
    const int64_t size_bytes = drt_gl_get_image_bytes(image);
    DrtRow row = {DRT_TABLE_RESOURCES, resource->id};
    drt_row_set(&row, DRT_RESOURCE_LEVELS, image->levels);
    if (is_same) {
        resize(resource, size_bytes);
        if (size_bytes)
            drt_row_set(&row, DRT_RESOURCE_SIZE, size_bytes);
        if (resource->id)
            drt_stream_keep_row(resource->inventory->stream, &row);
        return resource->id;
    }
    const bool is_volume = image->target == GL_TEXTURE_3D;
    drt_row_set(&row, DRT_RESOURCE_WIDTH, image->width);
    drt_row_set(&row, DRT_RESOURCE_HEIGHT, image->height);
    if (image->target) {
        drt_row_set(&row, DRT_RESOURCE_DEPTH, is_volume ? image->depth : 1);
        drt_row_set(&row, DRT_RESOURCE_LAYERS, is_volume ? 1 : image->depth);
    }
    drt_row_set(&row, DRT_RESOURCE_SAMPLES, image->samples);
    list(resource, DRT_RESOURCE_IMAGE,
         get_type(resource->inventory, image->target, 0, image->format), size_bytes, &row);
    return resource->id;
}

static void free_resource(void *data)
{
    Resource *resource = data;
    if (!resource)
        return;
    unlist(resource);
    free(resource->label);
    free(resource);
}

void drt_gl_delete_resources(DrtGlContext *context, GLenum kind, GLsizei count, const GLuint *names)
{
    DrtGlGroup *group = context->group;
    /* The others may be asked for, but only this tells an upload from an empty image. */
    const GLuint unpack = context->buffers.unpack;
    if (kind == GL_BUFFER)
        context->buffers = (typeof(context->buffers)){.unpack = unpack};
    pthread_mutex_lock(&group->lock);
    for (GLsizei i = 0; names && i < count; i++) {
        if (kind == GL_BUFFER && names[i] == unpack)
            context->buffers.unpack = 0;
        if (names[i])
            free_resource(drt_map_remove_pointer(&group->resources, get_key(kind, names[i])));
    }
    pthread_mutex_unlock(&group->lock);
}

/* It may have no storage yet. */
void drt_gl_name_resource(DrtGlContext *context, GLenum kind, GLuint name, const char *text,
                          GLsizei length)
{
    kind = kind == GL_BUFFER_OBJECT_EXT ? GL_BUFFER : kind;
    if (kind != GL_BUFFER && kind != GL_TEXTURE && kind != GL_RENDERBUFFER)
        return;
    char label[256];
    drt_gl_copy_text(label, sizeof label, text, length);
    DrtGlGroup *group = context->group;
    pthread_mutex_lock(&group->lock);
    Resource *resource = name ? get_resource(group, get_key(kind, name)) : NULL;
    if (resource) {
        free(resource->label);
        resource->label = *label ? strdup(label) : NULL;
        drt_inventory_name(resource->inventory, resource->id, label);
    }
    pthread_mutex_unlock(&group->lock);
}

void drt_gl_finish_resources(DrtGlGroup *group)
{
    drt_map_finish(&group->resources, free_resource);
}
