#include "backends/vulkan/readings.h"

#include "backends/vulkan/buffers.h"
#include "engine/wire/translatable.h"

#include <math.h>

#define STATISTIC(name) VK_QUERY_PIPELINE_STATISTIC_##name
#define COMPUTE_STATISTICS STATISTIC(COMPUTE_SHADER_INVOCATIONS_BIT)
#define MESH_ONLY_STATISTICS                                                                       \
    (STATISTIC(TASK_SHADER_INVOCATIONS_BIT_EXT) | STATISTIC(MESH_SHADER_INVOCATIONS_BIT_EXT))
#define MESH_STATISTICS (MESH_ONLY_STATISTICS | STATISTIC(FRAGMENT_SHADER_INVOCATIONS_BIT))
#define CLIPPING_STATISTICS                                                                        \
    (STATISTIC(CLIPPING_INVOCATIONS_BIT) | STATISTIC(CLIPPING_PRIMITIVES_BIT))

/* The kinds of query that a pass needs, on a graphics queue. */
typedef struct {
    DrtVkSlotKind *kinds[DRT_VK_LISTS];
    DrtVkSlotKind *compute_statistics;
    VkPerformanceCounterScopeKHR scope;
} Pass;

static DrtVkSlotKind *get_statistics(DrtVkDevice *device, VkQueryPipelineStatisticFlags flags,
                                     bool *has_failed)
{
    DrtVkSlotKind like = {.type = VK_QUERY_TYPE_PIPELINE_STATISTICS,
                          .statistics = flags,
                          .words = __builtin_popcount(flags)};
    DrtVkSlotKind *kind = flags ? drt_vk_get_slot_kind(device, &like, NULL) : NULL;
    *has_failed |= flags && !kind;
    return kind;
}

bool drt_vk_prepare_counter_pass(DrtCounting *counting, DrtCounterPass *counter_pass)
{
    DrtVkDevice *device = (DrtVkDevice *)((char *)counting - offsetof(DrtVkDevice, offer));
    Pass *pass = counter_pass->data = calloc(1, sizeof *pass);
    uint32_t *indices = calloc(counter_pass->counters.count + 1, sizeof *indices);
    bool has_failed = !pass || !indices || !drt_vk_make_placeholders(device);
    DrtVkSlotKind performance = {.type = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                 .owner = device->offer.family};
    VkQueryPipelineStatisticFlags flags = 0;
    for (size_t i = 0; !has_failed && i < counter_pass->counters.count; i++) {
        const DrtVkCounter *counter =
            drt_vk_offer_get(&device->offer, counter_pass->counters.at[i].number);
        if (counter->source == DRT_VK_FROM_STATISTICS) {
            flags |= 1u << counter->index;
        } else if (counter->source == DRT_VK_FROM_OCCLUSION) {
            pass->kinds[DRT_VK_OCCLUSION] = drt_vk_get_slot_kind(
                device, &(DrtVkSlotKind){.type = VK_QUERY_TYPE_OCCLUSION, .words = 1}, NULL);
        } else {
            indices[performance.words++] = counter->index;
            pass->scope = counter->scope;
        }
    }
    if (!has_failed) {
        pass->kinds[DRT_VK_STATISTICS] =
            get_statistics(device, flags & ~MESH_ONLY_STATISTICS, &has_failed);
        pass->kinds[DRT_VK_MESH_STATISTICS] =
            get_statistics(device, flags & MESH_STATISTICS, &has_failed);
        pass->compute_statistics = get_statistics(device, flags & COMPUTE_STATISTICS, &has_failed);
        if (performance.words)
            pass->kinds[DRT_VK_PERFORMANCE] = drt_vk_get_slot_kind(device, &performance, indices);
    }
    free(indices);
    return !has_failed;
}

static bool asks_driver(const DrtCounterPass *pass)
{
    return pass && ((const Pass *)pass->data)->kinds[DRT_VK_PERFORMANCE];
}

/* While the counters are wanted, the lock is not dropped between frames, nor the clocks with it. */
void drt_vk_readings_end_execution(DrtVkRecording *recording)
{
    DrtVkDevice *device = recording->device;
    if (!recording->readings.is_one_time || !recording->readings.holds_lock)
        return;
    recording->readings.holds_lock = false;
    if (asks_driver(drt_stream_get_counter_pass(&device->stream)))
        drt_vk_keep_profiling_lock(device);
    else
        drt_vk_release_profiling_lock(device);
}

static void set_holds_lock(DrtVkRecording *recording, bool wants_lock)
{
    DrtVkDevice *device = recording->device;
    bool *holds_lock = &recording->readings.holds_lock;
    if (wants_lock && !*holds_lock) {
        *holds_lock = drt_vk_hold_profiling_lock(device);
    } else if (!wants_lock && *holds_lock) {
        drt_vk_release_profiling_lock(device);
        *holds_lock = false;
    }
}

void drt_vk_readings_release(DrtVkRecording *recording)
{
    for (int list = DRT_VK_STATISTICS; list < DRT_VK_LISTS; list++)
        drt_vk_queries_finish(recording->device, &recording->queries[list]);
    drt_array_finish(&recording->readings.taken);
    set_holds_lock(recording, false);
}

/* The driver's queries are read on the host, so their buffer must not be pending twice. */
static bool can_ask_driver(const DrtVkBuffer *buffer, const Pass *pass,
                           const DrtRecordingOptions *options)
{
    DrtVkDevice *device = buffer->device;
    const char *reason = NULL;
    if (buffer->pool->family != device->offer.family)
        reason = N_(
            "The driver's hardware counters cannot be collected for work on other queue families.");
    else if (options->is_simultaneous)
        reason = N_("The driver's hardware counters cannot be collected for command buffers for "
                    "simultaneous use.");
    else if (buffer->is_secondary &&
             (pass->scope != VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
              !device->physical.performance.performanceCounterMultipleQueryPools))
        reason =
            N_("The driver's hardware counters cannot be collected for secondary command buffers.");
    else if (pass->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR &&
             device->splits_buffers)
        reason = N_("The driver's hardware counters cannot be collected for a program that uses "
                    "secondary command buffers or suspends passes.");
    if (reason)
        drt_stream_note_incident(&device->stream, "%s", reason);
    return !reason;
}

static Pass choose_queries(const DrtVkBuffer *buffer, const DrtRecordingOptions *options)
{
    if (!options->counter_pass || options->is_opaque)
        return (Pass){0};
    Pass pass = *(const Pass *)options->counter_pass->data;
    VkQueueFlags abilities = buffer->device->physical.families.at[buffer->pool->family].queueFlags;
    if (!(abilities & VK_QUEUE_GRAPHICS_BIT)) {
        pass.kinds[DRT_VK_STATISTICS] =
            abilities & VK_QUEUE_COMPUTE_BIT ? pass.compute_statistics : NULL;
        pass.kinds[DRT_VK_MESH_STATISTICS] = pass.kinds[DRT_VK_OCCLUSION] = NULL;
    } else if (!(abilities & VK_QUEUE_COMPUTE_BIT) && pass.compute_statistics) {
        pass.kinds[DRT_VK_STATISTICS] = NULL;
    }
    if (pass.kinds[DRT_VK_PERFORMANCE] && !can_ask_driver(buffer, &pass, options))
        pass.kinds[DRT_VK_PERFORMANCE] = NULL;
    return pass;
}

void drt_vk_readings_prepare(DrtVkRecording *recording, const DrtVkBuffer *buffer,
                             const VkCommandBufferBeginInfo *info, DrtRecordingOptions *options,
                             const uint32_t *expected)
{
    DrtVkReadings *readings = &recording->readings;
    Pass pass = choose_queries(buffer, options);
    set_holds_lock(recording, pass.kinds[DRT_VK_PERFORMANCE]);
    if (!asks_driver(options->counter_pass))
        drt_vk_stop_keeping_profiling_lock(buffer->device);
    if (!readings->holds_lock)
        pass.kinds[DRT_VK_PERFORMANCE] = NULL;
    pass.kinds[DRT_VK_ARGUMENTS] = buffer->device->argument_slots;
    for (int list = DRT_VK_STATISTICS; list < DRT_VK_LISTS; list++)
        drt_vk_queries_restart(buffer->device, &recording->queries[list], pass.kinds[list],
                               expected[list]);
    recording->queries[DRT_VK_PERFORMANCE].has_one_pool =
        !buffer->device->physical.performance.performanceCounterMultipleQueryPools;

    drt_array_clear(&readings->taken);
    *readings = (DrtVkReadings){
        readings->taken, .holds_lock = readings->holds_lock,
        .is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
        .scope = readings->holds_lock ? pass.scope : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR};
    if (buffer->is_secondary)
        readings->forbidden =
            (info->pInheritanceInfo->occlusionQueryEnable != 0) << VK_QUERY_TYPE_OCCLUSION |
            (info->pInheritanceInfo->pipelineStatistics != 0) << VK_QUERY_TYPE_PIPELINE_STATISTICS;
    if (readings->scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR)
        options->level = DRT_MIN(options->level, DRT_MODE_RENDERPASS);
    else if (readings->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR)
        options->level = DRT_MIN(options->level, DRT_MODE_COMMANDBUFFER);
}

static DrtVkQuery begin_query(DrtVkRecording *recording, int list)
{
    DrtVkQueries *queries = &recording->queries[list];
    DrtVkQuery query = {.slot = DRT_NO_SLOT};
    if (queries->kind && recording->view_count &&
        (list == DRT_VK_PERFORMANCE || !(recording->readings.forbidden >> queries->kind->type & 1)))
        query = drt_vk_queries_add(recording->device, queries, recording->view_count);
    if (query.pool)
        recording->device->vk.CmdBeginQuery(recording->handle, query.pool, query.query,
                                            list == DRT_VK_OCCLUSION ? VK_QUERY_CONTROL_PRECISE_BIT
                                                                     : 0);
    return query;
}

static void end_query(DrtVkRecording *recording, DrtVkQuery *query)
{
    if (query->pool)
        recording->device->vk.CmdEndQuery(recording->handle, query->pool, query->query);
    query->pool = VK_NULL_HANDLE;
}

static DrtVkReading new_reading(const DrtVkRecording *recording, DrtKind kind)
{
    DrtVkReading reading = {
        .view_count = recording->view_count, .kind = kind, .is_mesh = recording->readings.is_mesh};
    memset(reading.slots, 0xff, sizeof reading.slots);
    return reading;
}

void drt_vk_begin_reading(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    DrtVkReadings *readings = &recording->readings;
    bool is_in_pass = drt_recording_is_in_pass(base);
    bool is_wanted[DRT_VK_LISTS] = {
        [DRT_VK_STATISTICS] = !readings->is_mesh,
        [DRT_VK_MESH_STATISTICS] = readings->is_mesh,
        [DRT_VK_OCCLUSION] = is_in_pass,
        [DRT_VK_PERFORMANCE] =
            readings->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR ||
            (readings->scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR && !is_in_pass),
    };
    DrtVkReading reading = new_reading(recording, is_in_pass ? DRT_KIND_DRAW : DRT_KIND_DISPATCH);
    for (int list = 0; list < DRT_VK_LISTS; list++) {
        if (is_wanted[list]) {
            readings->open[list] = begin_query(recording, list);
            reading.slots[list] = readings->open[list].slot;
        }
    }
    readings->is_broken |= !drt_array_push(&readings->taken, reading);
}

void drt_vk_end_reading(DrtRecording *base)
{
    DrtVkRecording *recording = (DrtVkRecording *)base;
    for (int list = DRT_VK_LISTS - 1; list >= 0; list--)
        end_query(recording, &recording->readings.open[list]);
}

void drt_vk_readings_set_mesh(DrtVkRecording *recording, bool is_mesh)
{
    drt_recording_end_reading(&recording->base);
    recording->readings.is_mesh = is_mesh;
}

void drt_vk_begin_total(DrtVkRecording *recording, VkPerformanceCounterScopeKHR scope)
{
    if (recording->readings.scope == scope)
        recording->readings.total = begin_query(recording, DRT_VK_PERFORMANCE);
}

void drt_vk_end_total(DrtVkRecording *recording, VkPerformanceCounterScopeKHR scope)
{
    DrtVkReadings *readings = &recording->readings;
    if (readings->scope != scope || !readings->total.pool)
        return;
    end_query(recording, &readings->total);
    DrtVkReading reading = new_reading(recording, DRT_KIND_PASS);
    reading.slots[DRT_VK_PERFORMANCE] = readings->total.slot;
    readings->is_broken |= !drt_array_push(&readings->taken, reading);
    drt_recording_add_total(&recording->base, scope == VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR
                                                  ? DRT_OP_PASS_TOTAL
                                                  : DRT_OP_BUFFER_TOTAL);
}

void drt_vk_abandon_total(DrtVkRecording *recording)
{
    if (!recording->device->splits_buffers)
        recording->device->splits_buffers = true;
    if (recording->readings.scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR)
        end_query(recording, &recording->readings.total);
}

static double to_value(uint64_t word, const DrtVkCounter *counter)
{
    VkPerformanceCounterResultKHR result;
    memcpy(&result, &word, sizeof result);
    switch (counter->source == DRT_VK_FROM_DRIVER ? counter->storage
                                                  : VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
        return result.int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
        return (double)result.int64;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
        return result.uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
        return result.float32;
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR:
        return result.float64;
    default:
        return (double)result.uint64;
    }
}

/* With several views, a driver may spread a count over their slots or put it all in the first. */
static double read_value(const DrtVkRecording *recording, const uint64_t *words,
                         const DrtVkReading *reading, int list, uint32_t word,
                         const DrtVkCounter *counter, bool is_sum)
{
    if (reading->slots[list] == DRT_NO_SLOT)
        return NAN;
    uint32_t stride = recording->queries[list].kind->words;
    words += drt_vk_count_words(recording, list) + reading->slots[list] * stride + word;
    double value = *words == DRT_VK_MISSING ? NAN : to_value(*words, counter);
    for (uint32_t view = 1; view < reading->view_count; view++) {
        double more =
            words[view * stride] == DRT_VK_MISSING ? 0 : to_value(words[view * stride], counter);
        value += is_sum || more == 0 ? more : NAN;
    }
    return isfinite(value) ? value - (counter->is_kelvin ? 273.15 : 0) : NAN;
}

/* A stage that the work cannot have used counts 0, with or without a query. */
static double read_statistic(const DrtVkRecording *recording, const uint64_t *words,
                             const DrtVkReading *reading, const DrtVkCounter *counter)
{
    uint32_t bit = 1u << counter->index;
    uint32_t possible = reading->is_mesh ? MESH_STATISTICS | CLIPPING_STATISTICS
                                         : ~(MESH_ONLY_STATISTICS | COMPUTE_STATISTICS);
    if (reading->kind != DRT_KIND_DRAW)
        possible = recording->base.state.counts.of[DRT_KIND_DISPATCH - DRT_KIND_DRAW]
                       ? COMPUTE_STATISTICS
                       : 0;
    if (!(bit & possible))
        return 0;
    int list = reading->is_mesh ? DRT_VK_MESH_STATISTICS : DRT_VK_STATISTICS;
    const DrtVkSlotKind *kind = recording->queries[list].kind;
    return kind && kind->statistics & bit
               ? read_value(recording, words, reading, list,
                            __builtin_popcount(kind->statistics & (bit - 1)), counter, true)
               : NAN;
}

void drt_vk_read_counters(const DrtSubmission *submission, const DrtPart *part, uint32_t index,
                          double *values)
{
    const DrtVkRecording *recording = (const DrtVkRecording *)part->recording;
    const DrtCounterPass *pass = recording->base.state.options.counter_pass;
    bool has_results =
        submission->ticks && !recording->readings.is_broken &&
        (part->first_tick != DRT_NO_SLOT || !drt_vk_count_words(recording, DRT_VK_LISTS));
    const DrtVkReading *reading = has_results ? &recording->readings.taken.at[index] : NULL;
    const uint64_t *words = has_results && part->first_tick != DRT_NO_SLOT
                                ? submission->ticks + part->first_tick
                                : NULL;

    for (size_t i = 0, word = 0; i < pass->counters.count; i++) {
        const DrtVkCounter *counter =
            drt_vk_offer_get(&recording->device->offer, pass->counters.at[i].number);
        if (!reading || (reading->kind == DRT_KIND_PASS && counter->source != DRT_VK_FROM_DRIVER))
            values[i] = NAN;
        else if (counter->source == DRT_VK_FROM_DRIVER)
            values[i] = read_value(recording, words, reading, DRT_VK_PERFORMANCE, word++, counter,
                                   pass->counters.at[i].is_sum);
        else if (counter->source == DRT_VK_FROM_STATISTICS)
            values[i] = read_statistic(recording, words, reading, counter);
        else
            values[i] =
                reading->kind == DRT_KIND_DRAW
                    ? read_value(recording, words, reading, DRT_VK_OCCLUSION, 0, counter, true)
                    : 0;
    }
}
