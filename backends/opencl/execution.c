#include "backends/opencl/execution.h"

#include "engine/agent/text.h"

#include <inttypes.h>
#include <stdio.h>

/* Some versions of rusticl give 0 for every time, and others 0, 1, 2 and 3. */
#define FIRST_REAL_TICK 1000
/* The clocks are taken to drift apart by at most one part in this many. */
#define DRIFT_RATIO 10000

static _Thread_local bool is_releasing;

/* Moves the offset between the clocks no further than each call demands. */
static void calibrate(DrtCalibration *calibration, const DrtClExecution *execution)
{
    int64_t earliest_ns = execution->base.submitted_ns;
    DrtCalibration next = {execution->queued_ticks, earliest_ns,
                           execution->returned_ns - earliest_ns};
    if (calibration->ns) {
        int64_t since_ns = (int64_t)(next.ticks - calibration->ticks);
        int64_t expected_ns = calibration->ns + since_ns;
        next.ns = DRT_MIN(DRT_MAX(expected_ns, earliest_ns), execution->returned_ns);
        next.error_ns =
            DRT_MIN(next.error_ns, calibration->error_ns + llabs(since_ns) / DRIFT_RATIO +
                                       DRT_MAX(expected_ns - next.ns, 0));
    }
    *calibration = next;
}

/* On an in-order queue, a command's duration is the time that it adds. */
static void trim_overlap(DrtClTrack *track, uint64_t *ticks)
{
    uint64_t *last = track->last_ticks;
    bool follows = !track->base.lanes.reach && ticks[DRT_TICK_START] >= last[DRT_TICK_START] &&
                   ticks[DRT_TICK_END] >= last[DRT_TICK_END];
    last[DRT_TICK_START] = ticks[DRT_TICK_START];
    if (follows)
        ticks[DRT_TICK_START] = DRT_MAX(ticks[DRT_TICK_START], last[DRT_TICK_END]);
    last[DRT_TICK_END] = ticks[DRT_TICK_END];
}

static uint64_t read_ticks(cl_event event, cl_profiling_info name)
{
    cl_ulong ticks;
    return DRT_CL_GET(clGetEventProfilingInfo, &ticks, event, name) && ticks >= FIRST_REAL_TICK
               ? ticks
               : 0;
}

static void read_times(DrtClExecution *execution)
{
    DrtClDevice *device = execution->track->device;
    uint64_t *ticks = execution->ticks;
    ticks[DRT_TICK_START] = read_ticks(execution->event, CL_PROFILING_COMMAND_START);
    ticks[DRT_TICK_END] = read_ticks(execution->event, CL_PROFILING_COMMAND_END);
    if (!ticks[DRT_TICK_START] || ticks[DRT_TICK_END] < ticks[DRT_TICK_START]) {
        /* NVIDIA's driver has no times for a map or a migration that moves nothing. */
        execution->base.was_idle = execution->may_move_nothing;
        if (!execution->base.was_idle)
            drt_stream_note_incident(&device->stream,
                                     "The driver gave no real times for some commands, as older "
                                     "versions of rusticl give for none. They are listed without.");
        return;
    }
    execution->queued_ticks = read_ticks(execution->event, CL_PROFILING_COMMAND_QUEUED);
    execution->submitted_ticks = read_ticks(execution->event, CL_PROFILING_COMMAND_SUBMIT);
    if (execution->queued_ticks)
        calibrate(&device->calibration, execution);
    trim_overlap(execution->track, ticks);
    execution->base.calibration = device->calibration;
    execution->base.ticks = ticks;
}

bool drt_cl_execution_poll(DrtSubmission *submission)
{
    DrtClExecution *execution = (DrtClExecution *)submission;
    if (execution->is_over)
        return true;
    DrtStream *stream = &execution->track->device->stream;
    cl_int status = CL_INVALID_EVENT;
    /* Work that never finishes must not keep a dormant worker awake. */
    if (drt_stream_is_timing(stream)) {
        if (DRT_CL_GET(clGetEventInfo, &status, execution->event,
                       CL_EVENT_COMMAND_EXECUTION_STATUS) &&
            status > CL_COMPLETE)
            return false;
        if (status != CL_COMPLETE)
            drt_stream_note_incident(stream, "Some commands failed, or waited for an event that "
                                             "failed. They have no times.");
        else if (execution->is_timed)
            read_times(execution);
    }
    execution->is_over = true;
    return true;
}

bool drt_cl_is_releasing(void)
{
    return is_releasing;
}

void drt_cl_execution_release(DrtSubmission *submission)
{
    DrtClExecution *execution = (DrtClExecution *)submission;
    if (execution->is_shared)
        drt_map_remove(&drt_cl_objects.held_events, (uintptr_t)execution->event);
    is_releasing = true;
    drt_cl_next.clReleaseEvent(execution->event);
    is_releasing = false;
    execution->track->users--;
    drt_submission_finish(submission);
    free(execution);
}

static void describe_extent(const void *data, size_t size_bytes, char *text, size_t text_bytes)
{
    const DrtClExtent *extent = data;
    *text = '\0';
    for (uint64_t i = 0; i < extent->dimensions; i++) {
        char number[24];
        snprintf(number, sizeof number, "%" PRIu64, extent->of[i]);
        drt_text_append(text, text_bytes, " × ", number);
    }
}

static uint32_t intern_extent(DrtStrings *strings, const DrtClExtent *extent)
{
    union {
        DrtDetail detail;
        char bytes[sizeof(DrtDetail) + sizeof *extent];
    } key = {{describe_extent, .size_bytes = sizeof *extent}};
    memcpy(key.bytes + offsetof(DrtDetail, data), extent, sizeof *extent);
    return extent->dimensions ? drt_strings_intern_detail(strings, &key.detail) : 0;
}

static void set_arguments(DrtStrings *strings, const DrtClExecution *execution, uint32_t *args)
{
    const DrtClExtent *extent = execution->extents;
    for (const char *at = drt_cl_commands[execution->command - DRT_COMMAND_FIRST_OWN].signature;
         *at; at += *at == ',') {
        if (*at == DRT_ARG_STRING)
            *args = intern_extent(strings, extent++);
        else if (*at == DRT_ARG_BYTES)
            drt_args_set_wide(args, execution->amount);
        else
            *args = execution->amount;
        args += 1 + drt_arg_is_wide(*at);
        at += strcspn(at, ",");
    }
}

static uint64_t get_lead_ns(uint64_t ticks, const DrtGpuSpan *span)
{
    return span && ticks && ticks <= span->start_ticks ? span->start_ticks - ticks : 0;
}

/* Without a span it has no times. NULL if memory ran out. */
static DrtEvent *add_event(DrtTree *tree, const DrtGpuSpan *span, uint8_t depth, DrtKind kind,
                           uint8_t command)
{
    DrtEvent *event = drt_array_add(&tree->events, 1);
    if (event)
        *event = (DrtEvent){span ? span->start_ns : DRT_UNMEASURED,
                            span ? span->end_ns - span->start_ns : DRT_UNMEASURED,
                            .command = command, .kind = kind, .depth = depth};
    return event;
}

static bool add_pass(DrtTree *tree, const DrtClExecution *execution, const DrtGpuSpan *span,
                     uint32_t name)
{
    DrtMode level = execution->base.level;
    bool is_kernel = execution->base.counts.of[DRT_KIND_DISPATCH - DRT_KIND_DRAW];
    DrtEvent *event = add_event(tree, span, 1, DRT_KIND_PASS,
                                is_kernel ? DRT_COMMAND_COMPUTE_PASS : DRT_COMMAND_COPY_PASS);
    if (!event)
        return false;
    event->name = name;
    event->args[DRT_PASS_COMMANDS] = 1;
    event->args[DRT_PASS_FIRST_PIPELINE] = execution->pipeline;

    if (level == DRT_MODE_DRAWCALL) {
        event = add_event(tree, span, 2, is_kernel ? DRT_KIND_DISPATCH : DRT_KIND_TRANSFER,
                          execution->command);
        if (event) {
            event->pipeline = execution->pipeline;
            set_arguments(tree->strings, execution, event->args);
        }
    } else if (level == DRT_MODE_PIPELINE && execution->pipeline) {
        event = add_event(tree, span, 2, DRT_KIND_PIPELINE, DRT_COMMAND_RUN);
        if (event) {
            event->pipeline = execution->pipeline;
            event->args[0] = 1;
        }
    }
    return event;
}

bool drt_cl_execution_build_tree(DrtTree *tree, const DrtSubmission *submission,
                                 const DrtGpuSpan *span)
{
    const DrtClExecution *execution = (const DrtClExecution *)submission;
    DrtEvent *submit = add_event(tree, span, 0, DRT_KIND_SUBMIT, DRT_CL_SUBMIT);
    if (!submit)
        return false;
    uint32_t name = submit->name = drt_strings_intern(tree->strings, execution->name);
    drt_args_set_wide(submit->args, get_lead_ns(execution->queued_ticks, span));
    drt_args_set_wide(submit->args + 2, get_lead_ns(execution->submitted_ticks, span));

    uint32_t barriers = submission->counts.of[DRT_KIND_BARRIER - DRT_KIND_DRAW];
    for (uint32_t i = 0; submission->level == DRT_MODE_DRAWCALL && i < barriers; i++) {
        if (!add_event(tree, NULL, 1, DRT_KIND_BARRIER, DRT_CL_clEnqueueBarrier))
            return false;
    }
    return submission->level > DRT_MODE_RENDERPASS || add_pass(tree, execution, span, name);
}
