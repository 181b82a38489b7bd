#include "backends/opengl/readings.h"

#include "backends/opengl/batch.h"
#include "backends/opengl/queries.h"

#include <math.h>

static const DrtCounterPass *get_pass(const DrtGlBatch *batch)
{
    return batch->recording.state.options.counter_pass;
}

static bool wants_driver(const DrtPlan *plan)
{
    bool is_wanted = false;
    for (size_t i = 0; plan && i < plan->passes.count; i++)
        is_wanted |= ((const DrtGlCounterPass *)plan->passes.at[i].data)->count > 0;
    return is_wanted;
}

const DrtCounterPass *drt_gl_prepare_readings(DrtGlBatch *batch)
{
    DrtGlReadings *readings = &batch->readings;
    drt_array_clear(&readings->taken);
    drt_array_clear(&readings->values);
    readings->read_count = 0;
    readings->is_broken = false;
    const DrtStream *stream = &batch->device->stream;
    const DrtCounterPass *pass = drt_stream_get_counter_pass(stream);
    drt_gl_tidy_monitors(batch->context, pass && wants_driver(stream->counting->plan));
    return pass;
}

void drt_gl_begin_reading(DrtRecording *recording)
{
    DrtGlBatch *batch = (DrtGlBatch *)recording;
    DrtGlContext *context = batch->context;
    DrtGlReader *reader = &context->reader;
    const DrtGlCounterPass *pass = get_pass(batch)->data;
    DrtGlReading *reading =
        batch->readings.is_broken ? NULL : drt_array_add(&batch->readings.taken, 1);
    batch->readings.is_broken = !reading;
    if (!reading)
        return;

    const bool may_call = drt_gl_may_call(context) && !reader->is_in_list;
    const uint32_t targets = may_call ? pass->targets & reader->targets &
                                            ~(reader->active | context->group->list_targets)
                                      : 0;
    for (uint32_t i = 0; i < DRT_GL_TARGETS; i++) {
        reading->queries[i] = targets >> i & 1 ? drt_gl_take_query(context, &reader->pools[i]) : 0;
        if (reading->queries[i])
            context->gl.BeginQuery(drt_gl_counter_targets[i], reading->queries[i]);
    }
    reading->monitor =
        may_call && pass->count ? drt_gl_begin_monitor(context, pass) : (DrtGlMonitor){0};
}

void drt_gl_finish_reading(DrtRecording *recording)
{
    DrtGlBatch *batch = (DrtGlBatch *)recording;
    if (batch->readings.is_broken)
        return;
    const DrtGlReading *reading = &batch->readings.taken.at[batch->readings.taken.count - 1];
    drt_gl_end_monitor(batch->context, reading->monitor);
    for (uint32_t i = 0; i < DRT_GL_TARGETS; i++) {
        if (reading->queries[i])
            batch->context->gl.EndQuery(drt_gl_counter_targets[i]);
    }
}

void drt_gl_close_reading(DrtGlContext *context)
{
    if (context->batch && !context->hold)
        drt_recording_end_reading(&context->batch->recording);
}

/* The specification has the queries of one target become available in order. */
static bool are_queries_ready(const DrtGlBatch *batch)
{
    const DrtGlCounterPass *pass = get_pass(batch)->data;
    GLuint is_available = true;
    for (uint32_t target = 0; is_available && target < DRT_GL_TARGETS; target++) {
        GLuint name = 0;
        for (size_t i = batch->readings.taken.count; pass->targets >> target & 1 && !name && i--;)
            name = drt_gl_check_query(batch->context, batch->readings.taken.at[i].queries[target]);
        if (name)
            batch->context->gl.GetQueryObjectuiv(name, GL_QUERY_RESULT_AVAILABLE, &is_available);
    }
    return is_available;
}

/* The driver's counters come first, in the order that they have in the pass. */
static bool read_one(DrtGlBatch *batch, DrtGlReading *reading, double *values)
{
    DrtGlContext *context = batch->context;
    const DrtGlCounterPass *pass = get_pass(batch)->data;
    for (size_t i = 0; i < get_pass(batch)->counters.count; i++)
        values[i] = NAN;
    if (!drt_gl_read_monitor(context, reading->monitor, values))
        return false;
    reading->monitor.handle = 0;
    values += pass->count;
    for (uint32_t target = 0; target < DRT_GL_TARGETS; target++) {
        GLuint64 count = 0;
        if (drt_gl_check_query(context, reading->queries[target])) {
            context->gl.GetQueryObjectui64v(reading->queries[target], GL_QUERY_RESULT, &count);
            *values = (double)count;
        }
        values += pass->targets >> target & 1;
    }
    return true;
}

bool drt_gl_read_counters(DrtGlBatch *batch)
{
    DrtGlReadings *readings = &batch->readings;
    if (readings->read_count == readings->taken.count || readings->is_broken)
        return true;
    if (!are_queries_ready(batch))
        return false;
    const size_t width = get_pass(batch)->counters.count;
    if (!readings->values.count && !drt_array_add(&readings->values, readings->taken.count * width))
        return true;
    while (readings->read_count < readings->taken.count &&
           read_one(batch, &readings->taken.at[readings->read_count],
                    readings->values.at + readings->read_count * width))
        readings->read_count++;
    return readings->read_count == readings->taken.count;
}

void drt_gl_retire_readings(DrtGlBatch *batch)
{
    DrtGlContext *context = batch->context;
    for (size_t i = batch->readings.taken.count; i--;) {
        const DrtGlReading *reading = &batch->readings.taken.at[i];
        drt_gl_drop_monitor(context, reading->monitor);
        for (uint32_t target = 0; target < DRT_GL_TARGETS; target++) {
            if (reading->queries[target])
                drt_gl_give_query(context, &context->reader.pools[target],
                                  reading->queries[target]);
        }
    }
}

void drt_gl_get_counters(const DrtSubmission *submission, const DrtPart *part, uint32_t reading,
                         double *values)
{
    const DrtGlBatch *batch = (const DrtGlBatch *)part->recording;
    const DrtCounterPass *pass = get_pass(batch);
    const DrtGlCounterPass *own = pass->data;
    /* Without ticks, the context's thread may still be reading. */
    const double *read = submission->ticks && reading < batch->readings.read_count
                             ? batch->readings.values.at + reading * pass->counters.count
                             : NULL;
    for (size_t i = 0, from_driver = 0; i < pass->counters.count; i++) {
        const DrtGlCounter *counter =
            drt_gl_offer_get(&batch->device->offer, pass->counters.at[i].number);
        const size_t place =
            counter->source == DRT_GL_FROM_QUERY
                ? own->count + __builtin_popcount(own->targets & ((1u << counter->index) - 1))
                : from_driver++;
        values[i] = read ? read[place] : NAN;
    }
}

void drt_gl_before_query(DrtGlContext *context, GLenum target, bool is_active)
{
    /* These three are one target as far as being active goes. */
    if (target == GL_ANY_SAMPLES_PASSED || target == GL_ANY_SAMPLES_PASSED_CONSERVATIVE)
        target = GL_SAMPLES_PASSED;
    for (uint32_t i = 0; i < DRT_GL_TARGETS; i++) {
        if (drt_gl_counter_targets[i] != target)
            continue;
        drt_gl_close_reading(context);
        if (context->hold == DRT_GL_IN_LIST)
            context->group->list_targets |= 1u << i;
        else if (!context->hold)
            context->reader.active = (context->reader.active & ~(1u << i)) | (uint32_t)is_active
                                                                                 << i;
    }
}

/* A list that is executed as it is compiled may begin a query, where the agent's cannot be ended.
 */
void drt_gl_before_list(DrtGlContext *context, bool is_in_list)
{
    drt_gl_close_reading(context);
    context->reader.is_in_list = is_in_list;
}
