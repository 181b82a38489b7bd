#include "backends/opengl/monitors.h"

#include "backends/opengl/batch.h"
#include "engine/wire/translatable.h"

#include <math.h>

/* Intel's driver takes a page of GPU memory for each. */
#define MAX_MONITORS 4096

static bool is_intel(const DrtGlContext *context)
{
    return context->device->offer.driver == DRT_GL_FROM_INTEL;
}

static void set_error_aside(DrtGlContext *context)
{
    context->monitors.program_error =
        drt_gl_restore_error(&context->monitors, context->gl.GetError());
}

static void delete_all(DrtGlContext *context)
{
    DrtGlMonitors *monitors = &context->monitors;
    for (size_t i = 0; i < monitors->all.count; i++) {
        if (is_intel(context))
            context->gl.DeletePerfQueryINTEL(monitors->all.at[i]);
        else
            context->gl.DeletePerfMonitorsAMD(1, &monitors->all.at[i]);
    }
    monitors->all.count = monitors->idle.count = monitors->unwanted.count = 0;
    monitors->busy_count = 0;
}

static GLuint create(DrtGlContext *context, const DrtGlCounterPass *pass)
{
    const DrtGlOffer *offer = &context->device->offer;
    GLuint handle = 0;
    if (!drt_array_push(&context->monitors.all, 0))
        return 0;
    if (is_intel(context))
        context->gl.CreatePerfQueryINTEL(offer->sets.at[pass->set].id, &handle);
    else
        context->gl.GenPerfMonitorsAMD(1, &handle);
    for (uint32_t i = 0; handle && !is_intel(context) && i < pass->count; i++) {
        DrtGlPlace place = offer->places.at[drt_gl_offer_get(offer, pass->numbers[i])->index];
        context->gl.SelectPerfMonitorCountersAMD(handle, GL_TRUE, offer->sets.at[place.set].id, 1,
                                                 &place.slot);
    }
    context->monitors.all.at[context->monitors.all.count - 1] = handle;
    context->monitors.all.count -= !handle;
    return handle;
}

static GLuint take(DrtGlContext *context, const DrtGlCounterPass *pass)
{
    DrtGlMonitors *monitors = &context->monitors;
    for (size_t i = monitors->idle.count; i--;) {
        const DrtGlMonitor found = monitors->idle.at[i];
        if (found.pass == pass) {
            monitors->idle.at[i] = monitors->idle.at[--monitors->idle.count];
            return found.handle;
        }
    }
    if (monitors->all.count < MAX_MONITORS)
        return create(context, pass);
    /* They are all other passes', so start afresh. */
    if (!monitors->busy_count) {
        delete_all(context);
        return create(context, pass);
    }
    drt_stream_note_incident(&context->device->stream,
                             "Some commands have no hardware counters: at most %d can wait for "
                             "their results. A coarser mode needs fewer.",
                             MAX_MONITORS);
    return 0;
}

/* Intel's hardware can be set up for another kind of query only once all results have been taken.
 * Meanwhile the kind that has it must not keep it, or the other would never have a turn. */
static bool has_turn(DrtGlContext *context, const DrtGlCounterPass *pass)
{
    DrtGlMonitors *monitors = &context->monitors;
    monitors->is_set_wanted =
        monitors->busy_count && (monitors->is_set_wanted || monitors->busy_set != pass->set);
    return !monitors->is_set_wanted;
}

DrtGlMonitor drt_gl_begin_monitor(DrtGlContext *context, const DrtGlCounterPass *pass)
{
    DrtGlMonitors *monitors = &context->monitors;
    if (monitors->refusal || !has_turn(context, pass))
        return (DrtGlMonitor){0};
    set_error_aside(context);
    const GLuint handle = take(context, pass);
    if (handle)
        (is_intel(context) ? context->gl.BeginPerfQueryINTEL
                           : context->gl.BeginPerfMonitorAMD)(handle);
    if (context->gl.GetError()) {
        monitors->refusal =
            N_("Hardware counters are missing: the driver would not start them. Close other "
               "profilers, and do not choose counters over time from the same hardware.");
        delete_all(context);
        return (DrtGlMonitor){0};
    }
    monitors->busy_count += handle != 0;
    monitors->busy_set = pass->set;
    return (DrtGlMonitor){handle, pass};
}

void drt_gl_end_monitor(DrtGlContext *context, DrtGlMonitor monitor)
{
    if (monitor.handle)
        (is_intel(context) ? context->gl.EndPerfQueryINTEL
                           : context->gl.EndPerfMonitorAMD)(monitor.handle);
}

static double to_value(const char *bytes, GLenum type)
{
    union {
        uint32_t narrow;
        uint64_t wide;
        float single;
        double real;
    } value = {0};
    memcpy(&value, bytes, drt_gl_get_value_bytes(type));
    if (type == GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL)
        return isfinite(value.real) ? value.real : NAN;
    if (type == GL_FLOAT || type == GL_PERCENTAGE_AMD ||
        type == GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL)
        return isfinite(value.single) ? value.single : NAN;
    return drt_gl_get_value_bytes(type) == sizeof value.wide ? (double)value.wide : value.narrow;
}

static char *make_room(DrtGlMonitors *monitors, size_t size_bytes)
{
    monitors->results.count = 0;
    return drt_array_add(&monitors->results, size_bytes);
}

static bool read_intel(DrtGlContext *context, DrtGlMonitor monitor, double *values)
{
    const DrtGlOffer *offer = &context->device->offer;
    const uint32_t set = monitor.pass->set, size_bytes = offer->sets.at[set].limit;
    char *results = make_room(&context->monitors, size_bytes);
    GLuint written_bytes = 0;
    if (!results)
        return false;
    set_error_aside(context);
    context->gl.GetPerfQueryDataINTEL(monitor.handle, GL_PERFQUERY_DONOT_FLUSH_INTEL,
                                      (GLsizei)size_bytes, results, &written_bytes);
    /* A driver that begins on a thread of its own tells of a failure only now. */
    if (context->gl.GetError())
        return true;
    for (uint32_t i = 0; values && written_bytes && i < monitor.pass->count; i++) {
        const DrtGlPlace *place = drt_gl_offer_find_place(offer, monitor.pass->numbers[i], set);
        values[i] = to_value(results + place->slot, place->type);
    }
    return written_bytes;
}

/* The results are a group, a counter and a value for each, in any order. */
static bool read_amd(DrtGlContext *context, DrtGlMonitor monitor, double *values)
{
    const DrtGlOffer *offer = &context->device->offer;
    const DrtGlCounterPass *pass = monitor.pass;
    GLuint is_available = 0, ids[2];
    GLint written_bytes = 0;
    context->gl.GetPerfMonitorCounterDataAMD(monitor.handle, GL_PERFMON_RESULT_AVAILABLE_AMD,
                                             sizeof is_available, &is_available, NULL);
    const size_t room_bytes = pass->count * (sizeof ids + sizeof(uint64_t));
    char *results = is_available && values ? make_room(&context->monitors, room_bytes) : NULL;
    if (results)
        context->gl.GetPerfMonitorCounterDataAMD(monitor.handle, GL_PERFMON_RESULT_AMD,
                                                 (GLsizei)room_bytes, (GLuint *)results,
                                                 &written_bytes);
    for (size_t at = 0; results && at + sizeof ids < (size_t)written_bytes;) {
        memcpy(ids, results + at, sizeof ids);
        at += sizeof ids;
        uint32_t i = 0;
        const DrtGlPlace *place = NULL;
        for (; i < pass->count; i++) {
            place = &offer->places.at[drt_gl_offer_get(offer, pass->numbers[i])->index];
            if (offer->sets.at[place->set].id == ids[0] && place->slot == ids[1])
                break;
        }
        if (i == pass->count || at + drt_gl_get_value_bytes(place->type) > room_bytes)
            break;
        values[i] = to_value(results + at, place->type);
        at += drt_gl_get_value_bytes(place->type);
    }
    return is_available;
}

bool drt_gl_read_monitor(DrtGlContext *context, DrtGlMonitor monitor, double *values)
{
    DrtGlMonitors *monitors = &context->monitors;
    if (!monitor.handle || monitors->refusal)
        return true;
    if (!(is_intel(context) ? read_intel : read_amd)(context, monitor, values))
        return false;
    monitors->busy_count--;
    drt_array_push(&monitors->idle, monitor);
    return true;
}

void drt_gl_drop_monitor(DrtGlContext *context, DrtGlMonitor monitor)
{
    if (monitor.handle && !context->monitors.refusal)
        drt_array_push(&context->monitors.unwanted, monitor);
}

void drt_gl_tidy_monitors(DrtGlContext *context, bool are_needed)
{
    DrtGlMonitors *monitors = &context->monitors;
    if (are_needed && monitors->refusal)
        drt_stream_note_incident(&context->device->stream, "%s", monitors->refusal);
    if (!monitors->all.count || !drt_gl_may_call(context))
        return;
    while (monitors->unwanted.count &&
           drt_gl_read_monitor(context, monitors->unwanted.at[monitors->unwanted.count - 1], NULL))
        monitors->unwanted.count--;
    if (!are_needed && !monitors->busy_count)
        delete_all(context);
}

void drt_gl_yield_monitors(DrtGlContext *context)
{
    drt_gl_close_reading(context);
    context->monitors.refusal =
        N_("Hardware counters are missing: the program collects them itself.");
    if (drt_gl_may_call(context))
        delete_all(context);
}

void drt_gl_finish_monitors(DrtGlMonitors *monitors)
{
    drt_array_finish(&monitors->all);
    drt_array_finish(&monitors->idle);
    drt_array_finish(&monitors->unwanted);
    drt_array_finish(&monitors->results);
}
