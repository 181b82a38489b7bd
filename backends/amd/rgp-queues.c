/* An .rgp file's queue timings, as submits of command buffers, with the semaphores between them. */
#include "config.h"

#include "backends/amd/rgp-import.h"

#include <glib/gi18n-lib.h>

#define MAX_QUEUES 64
#define MAX_PRESENTS 64

enum {
    SUBMIT_COMMAND = 1,
    WAITED_SUBMIT_COMMAND,
    BUFFER_COMMAND,
};

typedef struct {
    uint32_t queue;
    uint32_t order; /* in the file */
    uint64_t cpu_ticks;
    int64_t start_ns; /* unmeasured unless all its buffers are measured */
    int64_t end_ns;
    GArray *events; /* itself, and then its buffers */
} Submit;

typedef struct {
    const Submit *signal;
    const Submit *wait;
} Link;

typedef struct {
    DrtRgpImport *import;
    GPtrArray *submits;
    GArray *links;
    GHashTable *signals;         /* the Submit that signalled each semaphore last */
    Submit *latest[MAX_QUEUES];  /* these three by the queue's number */
    GSList *awaited[MAX_QUEUES]; /* the Submits for which its next one waits */
    uint32_t tracks[MAX_QUEUES];
    uint32_t track_count;
    uint32_t presents;
} Queues;

static void free_submit(gpointer data)
{
    g_array_unref(((Submit *)data)->events);
    g_free(data);
}

/* The calibration is taken just before the tracing begins. */
static uint64_t find_origin(const DrtRgp *rgp)
{
    uint64_t ticks = 0;
    for (guint i = 0; i < rgp->events->len; i++) {
        const DrtRgpEvent *event = &g_array_index(rgp->events, DrtRgpEvent, i);
        if (event->kind == DRT_RGP_SUBMIT && event->gpu_ticks[0])
            ticks = MIN(event->gpu_ticks[0], ticks ?: UINT64_MAX);
    }
    return rgp->gpu_ticks ?: ticks;
}

static Submit *begin_submit(Queues *self, const DrtRgpEvent *event)
{
    Submit *submit = g_new(Submit, 1);
    *submit = (Submit){event->queue,
                       self->submits->len,
                       event->cpu_ticks,
                       INT64_MAX,
                       0,
                       g_array_new(FALSE, TRUE, sizeof(DrtEvent))};
    g_array_set_size(submit->events, 1);
    g_ptr_array_add(self->submits, submit);
    g_autoptr(GSList) awaited = g_steal_pointer(&self->awaited[event->queue]);
    for (const GSList *each = awaited; each; each = each->next)
        g_array_append_vals(self->links, &(Link){each->data, submit}, 1);
    return self->latest[event->queue] = submit;
}

static void add_buffer(Queues *self, const DrtRgpEvent *event)
{
    Submit *submit = self->latest[event->queue];
    if (!submit || event->position == 0)
        submit = begin_submit(self, event);
    const int64_t start_ns = drt_rgp_place(self->import, event->gpu_ticks[0]);
    const int64_t end_ns = drt_rgp_place(self->import, event->gpu_ticks[1]);
    const bool is_measured = start_ns != DRT_UNMEASURED && end_ns >= start_ns;
    const DrtEvent buffer = {start_ns, is_measured ? end_ns - start_ns : 0,
                             .command = BUFFER_COMMAND, .kind = DRT_KIND_COMMAND_BUFFER,
                             .depth = 1};
    g_array_append_val(submit->events, buffer);
    submit->start_ns = is_measured ? MIN(submit->start_ns, start_ns) : DRT_UNMEASURED;
    submit->end_ns = MAX(submit->end_ns, end_ns);
}

static void add_present(Queues *self, const DrtRgpEvent *event)
{
    const int64_t time_ns = drt_rgp_place(self->import, event->gpu_ticks[0]);
    if (time_ns == DRT_UNMEASURED || self->presents == MAX_PRESENTS)
        return;
    DrtRow row = {DRT_TABLE_MARKS, ++self->presents};
    drt_row_set(&row, DRT_MARK_TIME, time_ns);
    drt_row_set_text(&row, DRT_MARK_TEXT, _("Present"));
    drt_writer_add_row(self->import->log->writer, 0, &row);
    self->import->end_ns = MAX(self->import->end_ns, time_ns);
}

static bool gather(Queues *self, const DrtRgpEvent *event)
{
    if (event->queue >= MAX_QUEUES || event->kind > DRT_RGP_PRESENT)
        return false;
    Submit *signal = g_hash_table_lookup(self->signals, &event->object);
    if (event->kind == DRT_RGP_SUBMIT)
        add_buffer(self, event);
    else if (event->kind == DRT_RGP_PRESENT)
        add_present(self, event);
    else if (event->kind == DRT_RGP_SIGNAL)
        g_hash_table_insert(self->signals, (gpointer)&event->object, self->latest[event->queue]);
    else if (signal && signal->queue != event->queue)
        self->awaited[event->queue] = g_slist_prepend(self->awaited[event->queue], signal);
    return true;
}

static uint32_t get_track(Queues *self, uint32_t queue)
{
    static const char *const names[] = {N_("Queue %u"), N_("Graphics queue %u"),
                                        N_("Compute queue %u"), N_("Transfer queue %u")};
    if (self->tracks[queue])
        return self->tracks[queue];
    const GArray *kinds = self->import->rgp->queue_kinds;
    const uint8_t kind = queue < kinds->len ? g_array_index(kinds, uint8_t, queue) : 0;
    g_autofree char *name = g_strdup_printf(_(names[kind < G_N_ELEMENTS(names) ? kind : 0]), queue);
    drt_writer_add_track(self->import->log->writer, DRT_RGP_STREAM,
                         &(DrtTrackMessage){++self->track_count, DRT_TRACK_QUEUE, queue}, name);
    return self->tracks[queue] = self->track_count;
}

/* From the program's call to the GPU's start, by the calibration; or negative. */
static double get_wait_us(const DrtRgp *rgp, const Submit *submit)
{
    if (!rgp->gpu_ticks || !rgp->cpu_hz || submit->start_ns == DRT_UNMEASURED ||
        submit->cpu_ticks < rgp->cpu_ticks)
        return -1;
    const double call_ns = (double)(submit->cpu_ticks - rgp->cpu_ticks) * 1e9 / (double)rgp->cpu_hz;
    return ((double)submit->start_ns - call_ns) / 1e3;
}

/* As in a recording, each is given the time that it adds to its queue, whose end is the cursor. */
static void write_submit(Queues *self, Submit *submit, int64_t *cursor_ns)
{
    const bool is_measured = submit->start_ns != DRT_UNMEASURED;
    const double wait_us = get_wait_us(self->import->rgp, submit);
    DrtEvent *events = (DrtEvent *)submit->events->data;
    for (DrtEvent *event = events + 1; event < events + submit->events->len; event++) {
        if (!is_measured) {
            event->start_ns = event->duration_ns = DRT_UNMEASURED;
            continue;
        }
        const int64_t end_ns = event->start_ns + event->duration_ns;
        event->start_ns = MAX(event->start_ns, *cursor_ns);
        *cursor_ns = MAX(end_ns, event->start_ns);
        event->duration_ns = *cursor_ns - event->start_ns;
    }
    submit->start_ns = events[1].start_ns;
    submit->end_ns = is_measured ? *cursor_ns : DRT_UNMEASURED;
    events[0] = (DrtEvent){
        submit->start_ns,
        is_measured ? submit->end_ns - submit->start_ns : DRT_UNMEASURED,
        .args = {submit->events->len - 1, wait_us >= 0 ? (uint32_t)(wait_us + 0.5) : 0},
        .command = wait_us >= 0 ? WAITED_SUBMIT_COMMAND : SUBMIT_COMMAND,
        .kind = DRT_KIND_SUBMIT,
    };
    drt_writer_add_events(self->import->log->writer, DRT_RGP_STREAM,
                          &(DrtEventsMessage){get_track(self, submit->queue), 0,
                                              submit->events->len, 0, submit->start_ns,
                                              submit->end_ns},
                          events);
}

static int compare_starts(gconstpointer first, gconstpointer second)
{
    const Submit *a = *(Submit *const *)first;
    const Submit *b = *(Submit *const *)second;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_submits(Queues *self, DrtFrameMessage *frame)
{
    int64_t cursors_ns[MAX_QUEUES] = {0};
    int64_t busy_ns = 0;
    uint32_t unmeasured = 0;
    g_ptr_array_sort(self->submits, compare_starts);
    for (guint i = 0; i < self->submits->len; i++) {
        Submit *submit = self->submits->pdata[i];
        write_submit(self, submit, &cursors_ns[submit->queue]);
        unmeasured += submit->start_ns == DRT_UNMEASURED;
    }
    g_ptr_array_sort(self->submits, compare_starts);
    for (guint i = unmeasured; i < self->submits->len; i++) {
        const Submit *submit = self->submits->pdata[i];
        if (i == unmeasured)
            frame->gpu_start_ns = submit->start_ns;
        busy_ns += MAX(submit->end_ns - MAX(submit->start_ns, frame->gpu_end_ns), 0);
        frame->gpu_end_ns = MAX(frame->gpu_end_ns, submit->end_ns);
    }
    if (unmeasured)
        drt_rgp_add_fault(self->import->rgp,
                          _("The GPU wrote no usable times for %u of the %u submits. They are left "
                            "empty."),
                          unmeasured, self->submits->len);
    else if (self->submits->len)
        frame->gpu_busy_ns = busy_ns;
    else
        drt_rgp_add_fault(self->import->rgp, "%s",
                          _("The file has no queue timings. Newer versions of Mesa write them, "
                            "unless RADV_THREAD_TRACE_QUEUE_EVENTS is false."));
}

static void write_links(const Queues *self)
{
    for (guint i = 0; i < self->links->len; i++) {
        const Link link = g_array_index(self->links, Link, i);
        if (link.signal->start_ns != DRT_UNMEASURED && link.wait->start_ns != DRT_UNMEASURED)
            drt_writer_add_link(self->import->log->writer, DRT_RGP_STREAM,
                                &(DrtLinkMessage){link.signal->end_ns, link.wait->start_ns,
                                                  self->tracks[link.signal->queue],
                                                  self->tracks[link.wait->queue]});
    }
}

void drt_rgp_write_queues(DrtRgpImport *import, DrtFrameMessage *frame)
{
    g_autoptr(GPtrArray) submits = g_ptr_array_new_with_free_func(free_submit);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    g_autoptr(GHashTable) signals = g_hash_table_new(g_int64_hash, g_int64_equal);
    Queues self = {import, submits, links, signals};
    DrtWriter *writer = import->log->writer;
    drt_writer_add_command(writer, DRT_RGP_STREAM, SUBMIT_COMMAND, "Submit", "u:command buffers");
    drt_writer_add_command(writer, DRT_RGP_STREAM, WAITED_SUBMIT_COMMAND, "Submit",
                           "u:command buffers,u:µs after the call");
    drt_writer_add_command(writer, DRT_RGP_STREAM, BUFFER_COMMAND, "Command buffer", "");

    import->origin_ticks = find_origin(import->rgp);
    uint32_t unknown = 0;
    for (guint i = 0; i < import->rgp->events->len; i++)
        unknown += !gather(&self, &g_array_index(import->rgp->events, DrtRgpEvent, i));
    for (uint32_t queue = 0; queue < MAX_QUEUES; queue++)
        g_slist_free(self.awaited[queue]);
    if (unknown)
        drt_rgp_add_fault(import->rgp,
                          _("Of the queue timings, %u are of an unknown kind or queue, and were "
                            "left out."),
                          unknown);
    frame->gpu_start_ns = frame->gpu_end_ns = frame->gpu_busy_ns = DRT_UNMEASURED;
    write_submits(&self, frame);
    write_links(&self);
    if (frame->gpu_busy_ns == DRT_UNMEASURED)
        frame->flags |= DRT_FRAME_INCOMPLETE;
    import->trace_ns = frame->gpu_start_ns;
    import->end_ns = MAX(import->end_ns, frame->gpu_end_ns);
}
