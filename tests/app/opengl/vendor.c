/* An EGL driver for the GL dispatch library that is Mesa's own, with GL_AMD_performance_monitor or
 * GL_INTEL_performance_query added. It raises the errors that their specifications and Mesa do, and
 * aborts on what would make a real program wait.
 *
 *   DRT_VENDOR=amd      two groups; each counter is a multiple of the vertices drawn
 *   DRT_VENDOR=intel    two kinds of query, of which only one can have results outstanding
 *   DRT_VENDOR=busy     like intel, but another process has the hardware, so none can begin
 *
 * Results are ready two swaps after their end. It serves one context, on one thread. */
#define EGL_NO_X11
#include <GL/gl.h>
#include <GL/glext.h>
#include <dlfcn.h>
#include <glvnd/libeglabi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MAX_OBJECTS 8192
#define LATENCY_SWAPS 2
#define REAL(name) ((typeof(&(name)))look_up_real(#name))

typedef struct {
    GLuint set; /* AMD's group, or Intel's query */
    GLuint id;
    const char *name;
    const char *description;
    GLenum type;
    GLenum kind;
    double factor; /* of the vertices; a real number is just this */
} Counter;

static const Counter amd_counters[] = {
    {7, 10, "Wave count", "", GL_UNSIGNED_INT64_AMD, 0, 0x100000001},
    {7, 11, "Fetches", "", GL_UNSIGNED_INT, 0, 2},
    {7, 12, "Exports", "", GL_UNSIGNED_INT, 0, 3},
    {9, 10, "Busy", "", GL_PERCENTAGE_AMD, 0, 62.5},
    {9, 11, "Fetches", "", GL_UNSIGNED_INT, 0, 5},
};
#define AMD_AT_ONCE 2

#define INTEL(type, kind)                                                                          \
    GL_PERFQUERY_COUNTER_DATA_##type##_INTEL, GL_PERFQUERY_COUNTER_##kind##_INTEL
static const Counter intel_counters[] = {
    {1, 1, "GPU Core Clocks", "Clocks. Unit: cycles.", INTEL(UINT64, EVENT), 100},
    {1, 2, "VS Threads", "Threads. Unit: threads.", INTEL(UINT32, EVENT), 2},
    {1, 3, "AVG GPU Core Frequency", "The mean. Unit: Hz.", INTEL(UINT64, EVENT), 1000},
    {2, 1, "EU Active", "Its share. Unit: percent.", INTEL(FLOAT, RAW), 62.5},
    {2, 2, "GPU Core Clocks", "Clocks. Unit: cycles.", INTEL(UINT64, EVENT), 100},
    {2, 3, "SLM Bytes Read", "Read. Unit: bytes.", INTEL(UINT64, THROUGHPUT), 64},
};
#define INTEL_COUNTERS 3
#define INTEL_STRIDE 8

typedef struct {
    bool exists;
    bool is_active;
    bool is_ended;
    bool is_outstanding; /* begun, and its results not yet taken */
    GLuint query;
    uint32_t selected; /* a bit for each of amd_counters */
    uint64_t vertices;
    uint64_t ready_at;
} Object;

static void *(*look_up_real)(const char *name);
static Object objects[MAX_OBJECTS];
static Object *active;
static GLenum error;
static uint64_t swaps;

static bool is_vendor(const char *name)
{
    const char *vendor = getenv("DRT_VENDOR");
    return vendor && !strcmp(vendor, name);
}

static bool fails(bool condition, GLenum code)
{
    if (condition && !error)
        error = code;
    return condition;
}

static void forbid(bool condition, const char *what)
{
    if (condition) {
        fprintf(stderr, "vendor: %s\n", what);
        abort();
    }
}

static GLenum get_error(void)
{
    const GLenum code = error;
    error = 0;
    return code ? code : REAL(glGetError)();
}

static const char *get_extension(void)
{
    return is_vendor("amd") ? "GL_AMD_performance_monitor" : "GL_INTEL_performance_query";
}

static const GLubyte *get_string(GLenum name)
{
    static char list[1 << 16];
    const GLubyte *text = REAL(glGetString)(name);
    if (name != GL_EXTENSIONS || !text)
        return text;
    snprintf(list, sizeof list, "%s %s", get_extension(), text);
    return (const GLubyte *)list;
}

static void get_integer(GLenum name, GLint *value)
{
    REAL(glGetIntegerv)(name, value);
    *value += name == GL_NUM_EXTENSIONS;
}

static const GLubyte *get_string_at(GLenum name, GLuint index)
{
    return name == GL_EXTENSIONS && index == 0
               ? (const GLubyte *)get_extension()
               : ((PFNGLGETSTRINGIPROC)look_up_real("glGetStringi"))(
                     name, index - (name == GL_EXTENSIONS));
}

static void draw_arrays(GLenum mode, GLint first, GLsizei count)
{
    if (active)
        active->vertices += count;
    REAL(glDrawArrays)(mode, first, count);
}

static EGLBoolean swap_buffers(EGLDisplay display, EGLSurface surface)
{
    swaps++;
    return REAL(eglSwapBuffers)(display, surface);
}

/* Then the GPU has done everything. */
static void finish(void)
{
    swaps += LATENCY_SWAPS;
    REAL(glFinish)();
}

static Object *find(GLuint handle)
{
    return fails(handle >= MAX_OBJECTS || !objects[handle].exists, GL_INVALID_VALUE)
               ? NULL
               : &objects[handle];
}

static GLuint create(GLuint query)
{
    GLuint handle = 1;
    while (handle < MAX_OBJECTS && objects[handle].exists)
        handle++;
    if (fails(handle == MAX_OBJECTS, GL_OUT_OF_MEMORY))
        return 0;
    objects[handle] = (Object){true, .query = query};
    return handle;
}

static void destroy(GLuint handle)
{
    Object *object = find(handle);
    if (object == active)
        active = NULL;
    if (object)
        *object = (Object){0};
}

static bool is_ready(const Object *object)
{
    return object->is_ended && swaps >= object->ready_at;
}

static const Counter *find_counter(const Counter *all, size_t count, GLuint set, GLuint id)
{
    for (size_t i = 0; i < count; i++) {
        if (all[i].set == set && all[i].id == id)
            return &all[i];
    }
    fails(true, GL_INVALID_VALUE);
    return NULL;
}

static uint32_t count_selected(const Object *object, GLuint group)
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT(amd_counters); i++)
        count += amd_counters[i].set == group && object->selected >> i & 1;
    return count;
}

static void begin(GLuint handle)
{
    Object *object = find(handle);
    if (!object)
        return;
    bool is_refused = active || is_vendor("busy") || count_selected(object, 7) > AMD_AT_ONCE;
    for (size_t i = 0; i < MAX_OBJECTS; i++)
        is_refused |= objects[i].is_outstanding && objects[i].query != object->query;
    if (fails(is_refused, GL_INVALID_OPERATION))
        return;
    forbid(object->is_ended && !is_ready(object), "begun again before it was ready");
    *object = (Object){true, true, .is_outstanding = true, object->query, object->selected};
    active = object;
}

static void end(GLuint handle)
{
    Object *object = find(handle);
    if (!object || fails(!object->is_active, GL_INVALID_OPERATION))
        return;
    object->is_active = false;
    object->is_ended = true;
    object->ready_at = swaps + LATENCY_SWAPS;
    active = NULL;
}

/* Returns its size. */
static size_t put_value(const Counter *counter, const Object *object, void *place)
{
    const uint64_t wide = (uint64_t)counter->factor * object->vertices;
    const uint32_t narrow = (uint32_t)wide;
    const float real = (float)counter->factor;
    const bool is_wide = counter->type == GL_UNSIGNED_INT64_AMD ||
                         counter->type == GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL;
    const bool is_real = counter->type == GL_PERCENTAGE_AMD ||
                         counter->type == GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL;
    if (is_wide)
        memcpy(place, &wide, sizeof wide);
    else
        memcpy(place, is_real ? (const void *)&real : &narrow, sizeof narrow);
    return is_wide ? sizeof wide : sizeof narrow;
}

static void get_groups(GLint *count, GLsizei room, GLuint *groups)
{
    if (count)
        *count = 2;
    for (GLsizei i = 0; groups && i < room && i < 2; i++)
        groups[i] = i ? 9 : 7;
}

static void get_counters(GLuint group, GLint *count, GLint *at_once, GLsizei room, GLuint *ids)
{
    GLint found = 0;
    for (size_t i = 0; i < COUNT(amd_counters); i++) {
        if (amd_counters[i].set == group && found++ < room && ids)
            ids[found - 1] = amd_counters[i].id;
    }
    if (fails(!found, GL_INVALID_VALUE))
        return;
    *count = found;
    *at_once = AMD_AT_ONCE;
}

static void get_group_string(GLuint group, GLsizei room, GLsizei *length, GLchar *text)
{
    snprintf(text, room, "%s", group == 7 ? "Shader" : "Texture");
}

static void get_counter_string(GLuint group, GLuint id, GLsizei room, GLsizei *length, GLchar *text)
{
    const Counter *counter = find_counter(amd_counters, COUNT(amd_counters), group, id);
    if (counter)
        snprintf(text, room, "%s", counter->name);
}

static void get_counter_info(GLuint group, GLuint id, GLenum name, void *data)
{
    const Counter *counter = find_counter(amd_counters, COUNT(amd_counters), group, id);
    if (counter && !fails(name != GL_COUNTER_TYPE_AMD, GL_INVALID_ENUM))
        *(GLenum *)data = counter->type;
}

static void generate_monitors(GLsizei count, GLuint *handles)
{
    for (GLsizei i = 0; i < count; i++)
        handles[i] = create(0);
}

static void delete_monitors(GLsizei count, GLuint *handles)
{
    for (GLsizei i = 0; i < count; i++)
        destroy(handles[i]);
}

static void select_counters(GLuint handle, GLboolean enable, GLuint group, GLint count, GLuint *ids)
{
    Object *object = find(handle);
    for (GLint i = 0; object && i < count; i++) {
        const Counter *counter = find_counter(amd_counters, COUNT(amd_counters), group, ids[i]);
        const uint32_t bit = counter ? 1u << (counter - amd_counters) : 0;
        object->selected = enable ? object->selected | bit : object->selected & ~bit;
        object->is_ended = false;
    }
}

/* The results may come in any order, so these come backwards. */
static void get_monitor_data(GLuint handle, GLenum name, GLsizei room_bytes, GLuint *data,
                             GLint *written_bytes)
{
    Object *object = find(handle);
    if (!object)
        return;
    GLuint words[4 * COUNT(amd_counters)] = {is_ready(object)};
    size_t count = name == GL_PERFMON_RESULT_AVAILABLE_AMD;
    forbid(name == GL_PERFMON_RESULT_AMD && !is_ready(object), "a result was waited for");
    for (size_t i = COUNT(amd_counters); name != GL_PERFMON_RESULT_AVAILABLE_AMD && i-- > 0;) {
        if (!(object->selected >> i & 1))
            continue;
        words[count++] = amd_counters[i].set;
        words[count++] = amd_counters[i].id;
        count += put_value(&amd_counters[i], object, &words[count]) / sizeof *words;
    }
    if (name == GL_PERFMON_RESULT_SIZE_AMD) {
        words[0] = count * sizeof *words;
        count = 1;
    }
    forbid(count * sizeof *words > (size_t)room_bytes, "Mesa would write past the buffer");
    memcpy(data, words, count * sizeof *words);
    if (written_bytes)
        *written_bytes = (GLint)(count * sizeof *words);
}

static void get_first_query(GLuint *id)
{
    *id = 1;
}

static void get_next_query(GLuint id, GLuint *next)
{
    *next = !fails(id < 1 || id > 2, GL_INVALID_VALUE) && id == 1 ? 2 : 0;
}

static void get_query_info(GLuint id, GLuint room, GLchar *name, GLuint *size_bytes, GLuint *count,
                           GLuint *instances, GLuint *caps)
{
    snprintf(name, room, "%s", id == 1 ? "Render Basic" : "Compute Basic");
    *size_bytes = INTEL_COUNTERS * INTEL_STRIDE;
    *count = INTEL_COUNTERS;
    *instances = 0;
    *caps = GL_PERFQUERY_SINGLE_CONTEXT_INTEL;
}

static void get_query_counter(GLuint query, GLuint id, GLuint name_room, GLchar *name,
                              GLuint description_room, GLchar *description, GLuint *offset,
                              GLuint *size_bytes, GLuint *kind, GLuint *type, GLuint64 *most)
{
    const Counter *counter = find_counter(intel_counters, COUNT(intel_counters), query, id);
    if (!counter)
        return;
    snprintf(name, name_room, "%s", counter->name);
    snprintf(description, description_room, "%s", counter->description);
    *offset = (id - 1) * INTEL_STRIDE;
    *size_bytes = put_value(counter, objects, &(uint64_t){0});
    *kind = counter->kind;
    *type = counter->type;
    *most = 0;
}

static void create_query(GLuint id, GLuint *handle)
{
    *handle = fails(id < 1 || id > 2, GL_INVALID_VALUE) ? 0 : create(id);
}

static void get_query_data(GLuint handle, GLuint flags, GLsizei room_bytes, void *data,
                           GLuint *written_bytes)
{
    Object *object = find(handle);
    *written_bytes = 0;
    forbid(flags != GL_PERFQUERY_DONOT_FLUSH_INTEL, "a result was waited or flushed for");
    if (!object || fails(!object->is_ended, GL_INVALID_OPERATION) || !is_ready(object) ||
        room_bytes < INTEL_COUNTERS * INTEL_STRIDE)
        return;
    for (size_t i = 0; i < COUNT(intel_counters); i++) {
        if (intel_counters[i].set == object->query)
            put_value(&intel_counters[i], object,
                      (char *)data + (size_t)(intel_counters[i].id - 1) * INTEL_STRIDE);
    }
    object->is_outstanding = false;
    *written_bytes = INTEL_COUNTERS * INTEL_STRIDE;
}

static void *look_up(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } own[] = {
        {"eglSwapBuffers", swap_buffers},
        {"glDrawArrays", draw_arrays},
        {"glFinish", finish},
        {"glGetError", get_error},
        {"glGetIntegerv", get_integer},
        {"glGetString", get_string},
        {"glGetStringi", get_string_at},
        {"glBeginPerfMonitorAMD", begin},
        {"glDeletePerfMonitorsAMD", delete_monitors},
        {"glEndPerfMonitorAMD", end},
        {"glGenPerfMonitorsAMD", generate_monitors},
        {"glGetPerfMonitorCounterDataAMD", get_monitor_data},
        {"glGetPerfMonitorCounterInfoAMD", get_counter_info},
        {"glGetPerfMonitorCounterStringAMD", get_counter_string},
        {"glGetPerfMonitorCountersAMD", get_counters},
        {"glGetPerfMonitorGroupStringAMD", get_group_string},
        {"glGetPerfMonitorGroupsAMD", get_groups},
        {"glSelectPerfMonitorCountersAMD", select_counters},
        {"glBeginPerfQueryINTEL", begin},
        {"glCreatePerfQueryINTEL", create_query},
        {"glDeletePerfQueryINTEL", destroy},
        {"glEndPerfQueryINTEL", end},
        {"glGetFirstPerfQueryIdINTEL", get_first_query},
        {"glGetNextPerfQueryIdINTEL", get_next_query},
        {"glGetPerfCounterInfoINTEL", get_query_counter},
        {"glGetPerfQueryDataINTEL", get_query_data},
        {"glGetPerfQueryInfoINTEL", get_query_info},
    };
    for (size_t i = 0; i < COUNT(own); i++) {
        if (!strcmp(own[i].name, name))
            return own[i].function;
    }
    return look_up_real(name);
}

EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor,
                      __EGLapiImports *imports)
{
    void *mesa = dlopen("libEGL_mesa.so.0", RTLD_NOW);
    __PFNEGLMAINPROC start = mesa ? (__PFNEGLMAINPROC)dlsym(mesa, __EGL_MAIN_PROTO_NAME) : NULL;
    if (!start || !start(version, exports, vendor, imports))
        return EGL_FALSE;
    look_up_real = imports->getProcAddress;
    imports->getProcAddress = look_up;
    return EGL_TRUE;
}
