/* Something is a hitch's cause only if it was measured to have grown by at least half of what the
 * frame did, during that frame. */
#include "engine/analysis/counter-reader.h"
#include "engine/analysis/hitches.h"
#include "engine/analysis/units.h"
#include "engine/session/events.h"

#include <glib/gi18n.h>
#include <locale.h>

#define FRAMES_IN_FLIGHT 3
#define USUAL_CLOCK_SPAN_NS INT64_C(1000000000)

/* Reading stops when these are spent. A stretch of a track too large for the session's cache is
 * charged for the block that it has to decode. */
#define GPU_EVENT_BUDGET 2000000
#define CPU_EVENT_BUDGET 16000000
#define LARGE_TRACK_EVENTS 300000
#define GPU_STRETCH_EVENTS 65536
#define CPU_STRETCH_EVENTS 8192

typedef struct {
    DrtSession *session;
    const DrtStream *stream;
    DrtNames *names;
    const DrtCounters *counters; /* or NULL */
    int64_t gpu_budget;
    int64_t cpu_budget;
} Inquiry;

/* What the threads did between a frame's boundaries. */
typedef struct {
    bool is_known;
    /* By kind, on the thread that ends frames. Other threads may wait without holding it up. */
    int64_t spent_ns[DRT_KIND_COUNT];
    int64_t compile_ns; /* the most on one thread that records, submits or presents */
    uint32_t compiled;  /* the pipeline that took it longest, or 0 */
    int64_t background_compile_ns;
} CpuEvidence;

typedef struct {
    GString *translated;
    GString *plain;
    locale_t plain_locale;
} Detail;

/* Adds a sentence to both. A macro, because the numbers must be formatted in each locale. */
#define SAY(detail, format, ...)                                                                   \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_string_append_printf(begin_sentence((detail)->translated), _(format), __VA_ARGS__);      \
        locale_t own_locale = uselocale((detail)->plain_locale);                                   \
        g_string_append_printf(begin_sentence((detail)->plain), format, __VA_ARGS__);              \
        uselocale(own_locale);                                                                     \
    }                                                                                              \
    G_STMT_END

static GString *begin_sentence(GString *text)
{
    return text->len ? g_string_append_c(text, ' ') : text;
}

const char *drt_cause_name(DrtCause cause)
{
    static const char *const names[] = {
        [DRT_CAUSE_GPU] = "gpu",
        [DRT_CAUSE_CPU] = "cpu",
        [DRT_CAUSE_PIPELINE_COMPILE] = "pipeline-compile",
        [DRT_CAUSE_ALLOCATION] = "allocation",
        [DRT_CAUSE_WAIT] = "wait",
        [DRT_CAUSE_PRESENT] = "present",
        [DRT_CAUSE_THROTTLE] = "throttle",
        [DRT_CAUSE_UNKNOWN] = "unknown",
    };
    return names[cause];
}

/* Negative if they are apart. */
static int64_t get_overlap_ns(const DrtFrameTime *frame, int64_t start_ns, int64_t end_ns)
{
    return MIN(end_ns, frame->end_ns) - MAX(start_ns, frame->start_ns);
}

static bool read_stretch(Inquiry *inquiry, DrtEventCursor *cursor)
{
    bool is_gpu = cursor->track->kind == DRT_TRACK_QUEUE;
    int64_t *budget = is_gpu ? &inquiry->gpu_budget : &inquiry->cpu_budget;
    if (*budget < 0)
        return false;
    bool found = drt_event_cursor_next(cursor);
    if (found && cursor->track->event_count > LARGE_TRACK_EVENTS)
        *budget -= is_gpu ? GPU_STRETCH_EVENTS : CPU_STRETCH_EVENTS;
    else
        *budget -= found ? cursor->count : 16;
    return found;
}

typedef struct {
    int64_t spent_ns[DRT_KIND_COUNT];
    uint32_t kinds; /* a bit for each that it has */
    int64_t longest_compile_ns;
    uint32_t compiled;
} ThreadEvidence;

/* A span is filed under the frame in which it ended, and a boundary falls inside a call. */
static ThreadEvidence read_thread(Inquiry *inquiry, const DrtTrack *track, uint32_t number)
{
    DrtFrameTime frame = drt_frame_list_get(inquiry->stream->frames, number);
    ThreadEvidence thread = {0};
    for (uint32_t filed = number - MIN(number, 1); filed <= number + 1; filed++) {
        DrtEventCursor cursor = {inquiry->session, inquiry->stream->id, track, filed};
        while (read_stretch(inquiry, &cursor)) {
            for (uint32_t i = 0; i < cursor.count; i++) {
                const DrtEvent *span = &cursor.events[i].event;
                if (span->start_ns == DRT_UNMEASURED)
                    continue;
                int64_t overlap_ns =
                    get_overlap_ns(&frame, span->start_ns, span->start_ns + span->duration_ns);
                if (overlap_ns < 0)
                    continue;
                thread.kinds |= 1u << span->kind;
                thread.spent_ns[span->kind] += overlap_ns;
                if (span->kind == DRT_KIND_CPU_COMPILE && overlap_ns > thread.longest_compile_ns) {
                    thread.longest_compile_ns = overlap_ns;
                    thread.compiled = span->pipeline;
                }
            }
        }
    }
    return thread;
}

static CpuEvidence read_cpu(Inquiry *inquiry, uint32_t frame)
{
    const uint32_t presents = 1u << DRT_KIND_CPU_PRESENT;
    const uint32_t submits = 1u << DRT_KIND_CPU_SUBMIT;
    const uint32_t records = 1u << DRT_KIND_CPU_RECORD;
    CpuEvidence evidence = {0};
    uint32_t best_rank = 0;
    for (uint32_t i = 0; i < inquiry->stream->track_count; i++) {
        const DrtTrack *track = &inquiry->stream->tracks[i];
        if (track->kind != DRT_TRACK_THREAD)
            continue;
        ThreadEvidence thread = read_thread(inquiry, track, frame);
        uint32_t rank = thread.kinds & (presents | submits);
        if (rank > best_rank) {
            best_rank = rank;
            memcpy(evidence.spent_ns, thread.spent_ns, sizeof thread.spent_ns);
        }
        int64_t compile_ns = thread.spent_ns[DRT_KIND_CPU_COMPILE];
        if (!(thread.kinds & (presents | submits | records))) {
            evidence.background_compile_ns = MAX(evidence.background_compile_ns, compile_ns);
        } else if (compile_ns > evidence.compile_ns) {
            evidence.compile_ns = compile_ns;
            evidence.compiled = thread.compiled;
        }
    }
    evidence.is_known = best_rank && inquiry->cpu_budget >= 0;
    return evidence;
}

/* The time of each pass in a frame, by id, as an array of int64_t. */
static GArray *read_pass_times(Inquiry *inquiry, uint32_t frame)
{
    GArray *times = g_array_new(FALSE, TRUE, sizeof(int64_t));
    for (uint32_t i = 0; i < inquiry->stream->track_count; i++) {
        DrtEventCursor cursor = {inquiry->session, inquiry->stream->id, &inquiry->stream->tracks[i],
                                 frame};
        while (cursor.track->kind == DRT_TRACK_QUEUE && read_stretch(inquiry, &cursor)) {
            for (const DrtStoredEvent *at = cursor.events; at < cursor.events + cursor.count;
                 at++) {
                if (at->event.kind != DRT_KIND_PASS || at->event.start_ns == DRT_UNMEASURED)
                    continue;
                uint16_t pass = drt_names_get_pass(inquiry->names, at->pass)->id;
                g_array_set_size(times, MAX(times->len, pass + 1u));
                g_array_index(times, int64_t, pass) += at->event.duration_ns;
            }
        }
    }
    return times;
}

static void describe_passes(Inquiry *inquiry, uint32_t frame, uint32_t usual_frame,
                            int64_t extra_ns, Detail *detail)
{
    g_autoptr(GArray) now = read_pass_times(inquiry, frame);
    g_autoptr(GArray) usual = read_pass_times(inquiry, usual_frame);
    if (inquiry->gpu_budget < 0 || !usual->len)
        return;
    g_array_set_size(usual, MAX(usual->len, now->len));
    const int64_t *now_ns = (const int64_t *)now->data;
    const int64_t *usual_ns = (const int64_t *)usual->data;
    uint32_t grown = 0;
    int64_t growth_ns = extra_ns / 4;
    for (uint32_t pass = 1; pass < now->len; pass++) {
        if (now_ns[pass] - usual_ns[pass] > growth_ns) {
            growth_ns = now_ns[pass] - usual_ns[pass];
            grown = pass;
        }
    }
    if (!grown)
        return;
    const char *name = drt_names_get_pass(inquiry->names, grown)->name;
    if (usual_ns[grown])
        SAY(detail, N_("The pass \"%s\" grew from %s to %s."), name,
            drt_format_duration(usual_ns[grown]).text, drt_format_duration(now_ns[grown]).text);
    else
        SAY(detail, N_("The pass \"%s\", which frame %u lacks, took %s."), name, usual_frame,
            drt_format_duration(now_ns[grown]).text);
}

static DrtCounterReader *open_counter(const Inquiry *inquiry, const char *id)
{
    const DrtCounters *counters = inquiry->counters;
    uint32_t index = counters ? drt_catalogue_find_id(counters->catalogue, id) : DRT_NO_COUNTER;
    return index != DRT_NO_COUNTER && drt_counters_is_recorded(counters, index)
               ? drt_counter_reader_new(counters, inquiry->session, index)
               : NULL;
}

/* Many GPUs run at their power limit all the time, so the clock must have fallen too. */
static bool blame_throttle(const Inquiry *inquiry, const DrtFrame *frame, int64_t enough_ns,
                           Detail *detail)
{
    g_autoptr(DrtCounterReader) throttled = open_counter(inquiry, "gpu.throttled");
    g_autoptr(DrtCounterReader) clock = open_counter(inquiry, "gpu.clock");
    if (!throttled || !clock || !(drt_counter_reader_get_frame(throttled, frame) >= 50))
        return false;

    DrtCounterSummary before;
    drt_counter_reader_summarise(clock, frame->gpu_start_ns - USUAL_CLOCK_SPAN_NS,
                                 frame->gpu_start_ns, 1, &before);
    double clock_hz = drt_counter_reader_get_frame(clock, frame);
    double lost_ns = (double)frame->time.gpu_busy_ns * (1 - clock_hz / before.mean);
    if (!(lost_ns >= (double)enough_ns))
        return false;
    SAY(detail, N_("A power or heat limit held its clock at %s, down from %s."),
        drt_format_counter(clock_hz, DRT_UNIT_HERTZ).text,
        drt_format_counter(before.mean, DRT_UNIT_HERTZ).text);
    return true;
}

/* The CPU runs ahead, so it is often an earlier frame's work that holds this one up. */
static DrtCause blame_gpu(Inquiry *inquiry, const DrtSlowFrame *slow, int64_t enough_ns,
                          Detail *detail)
{
    DrtFrame frames[FRAMES_IN_FLIGHT + 1];
    uint32_t before = MIN(slow->frame, FRAMES_IN_FLIGHT);
    if (slow->usual_busy_ns == DRT_UNMEASURED ||
        !drt_session_read_frames(inquiry->session, inquiry->stream->id, slow->frame - before,
                                 before + 1, frames, NULL))
        return DRT_CAUSE_UNKNOWN;

    const DrtFrame *worst = NULL;
    int64_t worst_ns = 0;
    int64_t total_ns = 0;
    for (const DrtFrame *frame = frames; frame <= frames + before; frame++) {
        if (drt_frame_get_time_ns(&frame->time) == DRT_UNMEASURED ||
            frame->time.gpu_busy_ns == DRT_UNMEASURED || frame->gpu_start_ns == DRT_UNMEASURED ||
            frame->gpu_end_ns == DRT_UNMEASURED)
            continue;
        int64_t extra_ns =
            MIN(frame->time.gpu_busy_ns - slow->usual_busy_ns,
                get_overlap_ns(&frames[before].time, frame->gpu_start_ns, frame->gpu_end_ns));
        total_ns += MAX(extra_ns, 0);
        if (extra_ns > worst_ns) {
            worst_ns = extra_ns;
            worst = frame;
        }
    }
    if (!worst || total_ns < enough_ns)
        return DRT_CAUSE_UNKNOWN;
    SAY(detail, N_("The GPU worked %s for frame %u, against a usual %s."),
        drt_format_duration(worst->time.gpu_busy_ns).text, worst->number,
        drt_format_duration(slow->usual_busy_ns).text);
    if (blame_throttle(inquiry, worst, enough_ns, detail))
        return DRT_CAUSE_THROTTLE;
    describe_passes(inquiry, worst->number, slow->usual_gpu_frame, worst_ns, detail);
    return DRT_CAUSE_GPU;
}

static int64_t get_display_ns(const CpuEvidence *evidence)
{
    return evidence->spent_ns[DRT_KIND_CPU_PRESENT] + evidence->spent_ns[DRT_KIND_CPU_ACQUIRE];
}

static int64_t get_outside_ns(const CpuEvidence *evidence, int64_t frame_ns)
{
    return frame_ns - get_display_ns(evidence) - evidence->spent_ns[DRT_KIND_CPU_WAIT] -
           evidence->spent_ns[DRT_KIND_CPU_SUBMIT];
}

static DrtCause blame_thread(const DrtSlowFrame *slow, const CpuEvidence *now,
                             const CpuEvidence *usual, int64_t enough_ns, Detail *detail)
{
    const struct {
        DrtCause cause;
        int64_t now_ns;
        int64_t usual_ns;
        const char *format;
    } suspects[] = {
        {DRT_CAUSE_WAIT, now->spent_ns[DRT_KIND_CPU_WAIT], usual->spent_ns[DRT_KIND_CPU_WAIT],
         N_("The program waited %s for fences, semaphores or an idle queue, against a usual %s.")},
        {DRT_CAUSE_PRESENT, get_display_ns(now), get_display_ns(usual),
         N_("Acquiring and presenting took %s, against a usual %s.")},
        {DRT_CAUSE_CPU, now->spent_ns[DRT_KIND_CPU_SUBMIT], usual->spent_ns[DRT_KIND_CPU_SUBMIT],
         N_("Submitting took %s, against a usual %s.")},
        {DRT_CAUSE_CPU, get_outside_ns(now, slow->duration_ns),
         get_outside_ns(usual, slow->usual_ns),
         N_("The program spent %s neither submitting nor waiting for the GPU or the display, "
            "against a usual %s.")},
    };
    for (size_t i = 0; now->is_known && usual->is_known && i < G_N_ELEMENTS(suspects); i++) {
        int64_t usual_ns = MAX(suspects[i].usual_ns, 0);
        if (suspects[i].now_ns - usual_ns < enough_ns)
            continue;
        SAY(detail, suspects[i].format, drt_format_duration(suspects[i].now_ns).text,
            drt_format_duration(usual_ns).text);
        return suspects[i].cause;
    }
    SAY(detail, N_("No single thing that was measured accounts for the delay of %s."),
        drt_format_duration(slow->duration_ns - slow->usual_ns).text);
    return DRT_CAUSE_UNKNOWN;
}

static DrtCause explain(Inquiry *inquiry, const DrtSlowFrame *slow, Detail *detail)
{
    int64_t enough_ns = (slow->duration_ns - slow->usual_ns) / 2;
    CpuEvidence now = read_cpu(inquiry, slow->frame);
    CpuEvidence usual = read_cpu(inquiry, slow->usual_frame);
    if (usual.is_known && now.compile_ns - usual.compile_ns >= enough_ns) {
        SAY(detail, N_("Creating pipelines took %s."), drt_format_duration(now.compile_ns).text);
        if (now.compiled) {
            SAY(detail, N_("The slowest was \"%s\"."),
                drt_names_get_pipeline(inquiry->names, now.compiled));
        }
        return DRT_CAUSE_PIPELINE_COMPILE;
    }
    DrtCause cause = blame_gpu(inquiry, slow, enough_ns, detail);
    if (cause != DRT_CAUSE_UNKNOWN)
        return cause;

    cause = blame_thread(slow, &now, &usual, enough_ns, detail);
    if (now.background_compile_ns - usual.background_compile_ns >= enough_ns) {
        SAY(detail, N_("Meanwhile another thread spent %s creating pipelines."),
            drt_format_duration(now.background_compile_ns).text);
    }
    return cause;
}

void drt_explain_slow_frames(DrtSession *session, const DrtStream *stream, DrtNames *names,
                             const DrtCounters *counters, const DrtSlowFrame *slow, uint32_t count,
                             DrtHitch *hitches, GStringChunk *pool)
{
    Inquiry inquiry = {session, stream, names, counters, GPU_EVENT_BUDGET, CPU_EVENT_BUDGET};
    locale_t plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(GString) translated = g_string_new(NULL);
        g_autoptr(GString) plain = g_string_new(NULL);
        DrtCause cause = explain(&inquiry, &slow[i], &(Detail){translated, plain, plain_locale});
        hitches[i] = (DrtHitch){
            .frame = slow[i].frame,
            .duration_ns = slow[i].duration_ns,
            .usual_ns = slow[i].usual_ns,
            .cause = cause,
            .detail = g_string_chunk_insert(pool, translated->str),
            .plain_detail = g_string_chunk_insert(pool, plain->str),
        };
    }
    freelocale(plain_locale);
}
