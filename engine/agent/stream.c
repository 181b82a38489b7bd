#include "engine/agent/stream.h"

#include "engine/agent/build.h"
#include "engine/agent/worker.h"

#include <stdarg.h>
#include <stdio.h>

/* Past this the worker is not keeping up, and spans are dropped. */
#define MAX_INBOX_BYTES (8 << 20)
#define DORMANT_INBOX_BYTES (256 << 10)

#define MILESTONE_NS (1000 * DRT_MS)

bool drt_stream_init(DrtStream *stream, const DrtBackend *backend, const DrtStreamInfo *info,
                     const DrtConfig *config)
{
    int64_t now_ns = drt_now_ns();
    *stream = (DrtStream){
        .backend = backend,
        .counting = info->counting,
        .pinned_at_launch = config->from_launch,
        .best_delimiter = DRT_DELIMITER_SUBMIT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .names_lock = PTHREAD_MUTEX_INITIALIZER,
        .names = DRT_MAP_INIT,
        .milestones = {{now_ns}, {now_ns}},
    };
    for (int id = 0; id < DRT_SETTING_COUNT; id++)
        stream->settings[id] = stream->own_settings[id] = config->values[id];
    drt_detail_open(&stream->detail, DRT_OPENING_FRAMES);
    const char *counters = secure_getenv(DRT_ENV_COUNTERS);
    if (counters && *counters) {
        drt_counting_choose(stream->counting, counters, false);
        stream->pinned_at_launch |= DRT_PINNED_COUNTERS;
    }
    if (!drt_worker_add(stream, info))
        return false;
    for (size_t i = 0; drt_config_get_warning(i); i++)
        drt_stream_note(stream, "%s", drt_config_get_warning(i));
    drt_stream_describe_build(stream);
    return true;
}

void drt_stream_report_failure(const char *subject)
{
    fprintf(stderr,
            "drawtime: Cannot profile this %s: the process has run out of memory, threads "
            "or file descriptors. The program goes on without the profiler.\n",
            subject);
}

void drt_stream_finish(DrtStream *stream)
{
    drt_worker_remove(stream);
    drt_array_finish(&stream->inbox);
    drt_map_finish(&stream->names, free);
    for (size_t i = 0; i < DRT_COUNT(stream->notes); i++)
        free(stream->notes[i]);
}

void drt_stream_describe(const DrtStreamInfo *info, int64_t start_ns, DrtConnection *connection,
                         uint32_t id)
{
    DrtStreamMessage message = {start_ns, info->vendor_id, info->device_id,
                                (info->may_present ? DRT_STREAM_MAY_PRESENT : 0) |
                                    (info->serves ? DRT_STREAM_SERVING : 0) |
                                    (info->is_attached ? DRT_STREAM_ATTACHED : 0),
                                .address = info->address};
    drt_connection_send(connection,
                        &(DrtPacket){DRT_MESSAGE_STREAM, id, DRT_BODY(message),
                                     .texts = {info->api, info->api_version, info->device,
                                               info->driver, info->program, info->engine}});
    drt_counting_send_offer(info->counting, connection, id);
}

void drt_stream_choose_level(DrtStream *stream, bool is_reusable, const DrtRecording *last,
                             DrtRecordingOptions *options)
{
    DrtMode mode = stream->settings[DRT_SETTING_SAMPLING_MODE];
    options->is_dormant = !drt_stream_is_timing(stream);
    options->is_auto = !options->is_dormant && mode == DRT_MODE_AUTO;
    options->level = options->is_dormant ? DRT_MODE_FRAME : mode;
    if (options->is_auto)
        drt_detail_choose_level(&stream->detail, is_reusable, last, options);
}

DrtMode drt_stream_get_mode(const DrtStream *stream)
{
    DrtMode mode = stream->settings[DRT_SETTING_SAMPLING_MODE];
    return mode == DRT_MODE_AUTO && stream->backend->build_tree ? DRT_MODE_DRAWCALL : mode;
}

void drt_stream_begin_submission(const DrtStream *stream, DrtSubmission *submission)
{
    DrtMode mode = drt_stream_is_timing(stream) ? drt_stream_get_mode(stream) : DRT_MODE_FRAME;
    submission->is_auto = mode == DRT_MODE_AUTO;
    submission->level = submission->is_auto ? DRT_MODE_RENDERPASS : mode;
}

DrtPresenceMessage drt_stream_get_presence(DrtStream *stream)
{
    pthread_mutex_lock(&stream->lock);
    DrtMilestone since = stream->milestones[0];
    pthread_mutex_unlock(&stream->lock);
    uint32_t frames = stream->frame_count - since.frame_count;
    return (DrtPresenceMessage){frames ? drt_now_ns() - since.time_ns : 0, frames,
                                stream->has_recorder,
                                stream->best_delimiter == DRT_DELIMITER_PRESENT};
}

/* Lets go of the lock after adding to the inbox. */
static void end_post(DrtStream *stream)
{
    bool is_urgent = drt_stream_is_timing(stream) || stream->inbox.count > DORMANT_INBOX_BYTES;
    pthread_mutex_unlock(&stream->lock);
    if (is_urgent)
        drt_worker_wake();
}

static void post(DrtStream *stream, const DrtPacket *item)
{
    pthread_mutex_lock(&stream->lock);
    if (item->type == DRT_ITEM_SPAN && stream->inbox.count > MAX_INBOX_BYTES)
        stream->dropped_spans++;
    else
        drt_packet_append(&stream->inbox, item);
    end_post(stream);
}

__attribute__((format(printf, 3, 0))) static void add_note(DrtStream *stream, bool is_incident,
                                                           const char *format, va_list args)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, args);

    pthread_mutex_lock(&stream->lock);
    size_t i = 0;
    while (i < DRT_COUNT(stream->notes) && stream->notes[i] && strcmp(stream->notes[i], text) != 0)
        i++;
    if (i < DRT_COUNT(stream->notes) && !stream->notes[i])
        stream->notes[i] = strdup(text);
    if (i < DRT_COUNT(stream->notes) && stream->notes[i]) {
        stream->due_notes |= 1u << i;
        stream->incidents |= (uint32_t)is_incident << i;
    }
    pthread_mutex_unlock(&stream->lock);
    drt_worker_wake();
}

void drt_stream_note(DrtStream *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_note(stream, false, format, args);
    va_end(args);
}

void drt_stream_note_incident(DrtStream *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_note(stream, true, format, args);
    va_end(args);
}

void drt_stream_define_pipeline(DrtStream *stream, DrtPipelineMessage *pipeline, const char *name)
{
    /* Ids reach the recorder in order. */
    pthread_mutex_lock(&stream->lock);
    DrtPipelineMessage defined = *pipeline;
    if (!defined.id)
        defined.id = stream->pipeline_count + 1;
    DrtPacket item = {DRT_ITEM_PIPELINE, DRT_BODY(defined), .texts = {name ? name : ""}};
    if (drt_packet_append(&stream->inbox, &item) && !pipeline->id)
        pipeline->id = ++stream->pipeline_count;
    end_post(stream);
}

void drt_stream_forget_pipeline(DrtStream *stream, uint32_t id)
{
    post(stream, &(DrtPacket){DRT_ITEM_PIPELINE_GONE, DRT_BODY(id)});
}

void drt_stream_send_row(DrtStream *stream, const DrtRow *row)
{
    if (stream->has_recorder && row->present)
        post(stream, &(DrtPacket){DRT_MESSAGE_ROW, .row = row});
}

void drt_stream_keep_row(DrtStream *stream, const DrtRow *row)
{
    post(stream, &(DrtPacket){DRT_ITEM_KEPT_ROW, .row = row});
}

void drt_stream_end_row(DrtStream *stream, const DrtRow *row)
{
    post(stream, &(DrtPacket){DRT_ITEM_LAST_ROW, .row = row});
}

void drt_stream_offer_delimiter(DrtStream *stream, DrtDelimiter delimiter)
{
    DrtDelimiter best = stream->best_delimiter;
    do {
        if (best == DRT_DELIMITER_PRESENT || best == delimiter)
            return;
    } while (!atomic_compare_exchange_weak(&stream->best_delimiter, &best, delimiter));
    if (stream->settings[DRT_SETTING_FRAME_DELIMITER] == DRT_DELIMITER_AUTO) {
        post(stream, &(DrtPacket){DRT_ITEM_DELIMITER, DRT_BODY(delimiter)});
        drt_detail_open(&stream->detail, DRT_OPENING_FRAMES);
    }
}

static void pass_milestone(DrtStream *stream, DrtMilestone milestone)
{
    pthread_mutex_lock(&stream->lock);
    stream->milestones[0] = stream->milestones[1];
    stream->milestones[1] = milestone;
    stream->milestone_due_ns = milestone.time_ns + MILESTONE_NS;
    pthread_mutex_unlock(&stream->lock);
}

void drt_stream_add_boundary(DrtStream *stream, DrtDelimiter delimiter)
{
    if (delimiter != drt_stream_get_delimiter(stream))
        return;
    DrtMilestone now = {drt_now_ns(), ++stream->frame_count};
    if (now.time_ns >= stream->milestone_due_ns)
        pass_milestone(stream, now);
    if (!drt_stream_is_timing(stream))
        return;

    DrtBoundaryItem boundary = {now.time_ns, drt_stream_get_mode(stream)};
    pthread_mutex_lock(&stream->lock);
    uint8_t flags = drt_detail_end_frame(&stream->detail);
    boundary.flags = boundary.mode == DRT_MODE_AUTO ? flags : 0;
    drt_packet_append(&stream->inbox, &(DrtPacket){DRT_ITEM_BOUNDARY, DRT_BODY(boundary)});
    end_post(stream);
}

void drt_stream_add_submission(DrtStream *stream, DrtSubmission *submission, int64_t own_ns)
{
    if (submission->is_auto && !drt_detail_add_submission(&stream->detail, submission))
        drt_stream_note_incident(stream,
                                 "A command buffer that was recorded in a detail frame is being "
                                 "submitted again and again. Its commands stay timed singly, which "
                                 "slows plain frames too, until the program records it anew.");
    pthread_mutex_lock(&stream->lock);
    stream->own_submit_ns += own_ns;
    drt_packet_append(&stream->inbox, &(DrtPacket){DRT_ITEM_SUBMISSION, DRT_BODY(submission)});
    pthread_mutex_unlock(&stream->lock);
    drt_worker_wake();
}

void drt_stream_add_sync(DrtStream *stream, const DrtSyncItem *sync)
{
    post(stream, &(DrtPacket){DRT_ITEM_SYNC, DRT_BODY(*sync)});
}

void drt_stream_end_span(DrtStream *stream, int64_t start_ns, DrtKind kind, uint8_t command,
                         uint32_t arg)
{
    if (!start_ns)
        return;
    DrtSpanItem span = {start_ns, drt_now_ns(), *drt_thread_get_identity(), arg, command, kind};
    post(stream, &(DrtPacket){DRT_ITEM_SPAN, DRT_BODY(span)});
}
