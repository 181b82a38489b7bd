#include "tests/backends/vulkan/checks.h"

#include "engine/session/timeline.h"

static const char *const count_members[DRT_KIND_COUNT] = {
    [DRT_KIND_DRAW] = "draws",         [DRT_KIND_DISPATCH] = "dispatches",
    [DRT_KIND_RAYTRACE] = "raytraces", [DRT_KIND_BUILD] = "builds",
    [DRT_KIND_TRANSFER] = "transfers", [DRT_KIND_BARRIER] = "barriers",
    [DRT_KIND_OTHER] = "others",
};

static void check_messages(const Take *take, const char *text, const Take *bare)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("\\b(?:VUID|SYNC|UNASSIGNED|WARNING)-[-\\w]+",
                              G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *id = g_match_info_fetch(match, 0);
        if (!EXPECT(take, strstr(bare->run->out, id) || strstr(bare->run->err, id),
                    "a new validation message: %.900s", strstr(text, id)))
            return;
    }
}

void check_unharmed(const Take *take, const Take *bare)
{
    EXPECT(take, strstr(take->script->facts->str, "picture"), "there is no output");
    EXPECT_TEXT(take, take->script->facts->str, bare->script->facts->str);
    check_messages(take, take->run->out, bare);
    check_messages(take, take->run->err, bare);
}

static void check_notes(const Take *take)
{
    const Scene *scene = take->scene;
    bool found = !scene->note;
    for (uint32_t i = 0; i < take->info->note_count; i++) {
        const char *text = take->info->notes[i].text;
        bool is_expected = scene->note && g_regex_match_simple(scene->note, text, 0, 0);
        found |= is_expected;
        /* Some drivers cannot calibrate, and the headers of the build may be old or new. */
        EXPECT(take,
               is_expected || strstr(text, "calibration") ||
                   (scene->flags & SCENE_RECENT && strstr(text, "extensions that are newer")),
               "an unexpected note: %s", text);
    }
    EXPECT(take, found, "no note says \"%s\"", scene->note);
}

static void check_counts(const Take *take)
{
    guint64 counts[DRT_KIND_COUNT] = {0};
    guint64 submits = 0;
    guint frames = 0;
    guint busy_streams = 0;
    for (uint32_t i = 0; i < take->info->stream_count; i++) {
        const DrtStream *stream = &take->info->streams[i];
        for (DrtKind kind = DRT_KIND_DRAW; kind <= DRT_KIND_OTHER; kind++)
            counts[kind] += drt_totals_get(&stream->counts, kind);
        frames += drt_frame_list_get_counted(stream->frames);
        busy_streams += drt_totals_get(&stream->counts, DRT_KIND_BARRIER) > 0;
        EXPECT_EQUAL(take, stream->dropped_events, 0);
    }
    for (guint i = 0; i < take->trees->len; i++)
        submits += ((const DrtTree *)take->trees->pdata[i])->frame.submits;

    for (DrtKind kind = DRT_KIND_DRAW; kind <= DRT_KIND_OTHER; kind++)
        take_expect_equal(take, G_STRLOC, count_members[kind], counts[kind],
                          take->script->counts[kind]);
    EXPECT_EQUAL(take, busy_streams, take->script->devices);
    EXPECT_EQUAL(take, submits, take->script->submits->len);
    if (!(take->scene->flags & SCENE_OWN_FRAMES))
        EXPECT_EQUAL(take, frames, take->script->calls);
}

static void check_report(const Take *take)
{
    g_autoptr(JsonObject) report = take_report(take);
    const DrtStream *stream = take->stream;
    for (DrtKind kind = DRT_KIND_DRAW; kind <= DRT_KIND_OTHER; kind++)
        take_expect_equal(take, G_STRLOC, count_members[kind],
                          json_object_get_int_member(report, count_members[kind]),
                          drt_totals_get(&stream->counts, kind));
    EXPECT_EQUAL(take, json_object_get_int_member(report, "frames"),
                 drt_frame_list_get_counted(stream->frames));
    EXPECT_EQUAL(take, json_object_get_int_member(report, "dropped_events"), 0);
}

static gint64 get_time_cell(const DrtTestCsv *csv, guint row, const char *column)
{
    return *drt_test_csv_get(csv, row, column) ? drt_test_csv_get_int(csv, row, column)
                                               : DRT_UNMEASURED;
}

static bool check_row(const Take *take, const DrtTestCsv *csv, guint row, const DrtTree *tree,
                      const DrtNode *node)
{
    const DrtEvent *event = &node->event;
    return EXPECT(take, row < csv->rows->len, "the export has too few rows") &&
           EXPECT_EQUAL(take, drt_test_csv_get_int(csv, row, "frame"), tree->frame.number) &&
           EXPECT_EQUAL(take, drt_test_csv_get_int(csv, row, "queue"),
                        take->stream->tracks[node->ref.track - 1].number) &&
           EXPECT_EQUAL(take, drt_test_csv_get_int(csv, row, "depth"), event->depth) &&
           EXPECT_TEXT(take, drt_test_csv_get(csv, row, "kind"), drt_kind_name(event->kind)) &&
           EXPECT_EQUAL(take, get_time_cell(csv, row, "start_ns"), event->start_ns) &&
           EXPECT_EQUAL(take, get_time_cell(csv, row, "duration_ns"), event->duration_ns) &&
           (take->scene->flags & SCENE_ODD_LABELS ||
            (EXPECT_TEXT(take, drt_test_csv_get(csv, row, "name"), node->name) &&
             EXPECT_TEXT(take, drt_test_csv_get(csv, row, "pipeline"),
                         node->pipeline ? node->pipeline : "")));
}

/* It is the trees, row for row, so whatever holds for them holds for it. */
static void check_export(const Take *take)
{
    g_autoptr(DrtTestRun) run = take_run_verb(take, DRT_STRV("export", "--format", "csv"));
    EXPECT(take, g_utf8_validate(run->out, -1, NULL), "the export is not UTF-8");
    g_autoptr(DrtTestCsv) csv = drt_test_csv_parse(run->out);
    guint row = 0;
    for (guint i = 0; i < take->trees->len; i++) {
        const DrtTree *tree = take->trees->pdata[i];
        for (uint32_t node = 0; tree->stream == take->stream->id && node < tree->node_count;
             node++) {
            if (!check_row(take, csv, row++, tree, &tree->nodes[node]))
                return;
        }
    }
    EXPECT_EQUAL(take, csv->rows->len, row);
}

static bool is_all_timed(const Take *take)
{
    for (guint i = 0; i < take->script->submits->len; i++) {
        if (!((const ScriptSubmit *)take->script->submits->pdata[i])->is_timed)
            return false;
    }
    return !(take->scene->flags & (SCENE_UNTIMED | SCENE_ANY_TIMES));
}

static void check_frame(const Take *take, const DrtFrame *frame, bool must_have_time)
{
    EXPECT_EQUAL(take, frame->time.mode, take->mode);
    int64_t busy_ns = frame->time.gpu_busy_ns;
    if (busy_ns == DRT_UNMEASURED) {
        EXPECT(take, !must_have_time || frame->submits == 0, "frame %u has no GPU time",
               frame->number);
        return;
    }
    EXPECT(take, !(take->scene->flags & SCENE_UNTIMED), "frame %u has a GPU time", frame->number);
    EXPECT(take, busy_ns >= 0 && busy_ns <= frame->gpu_end_ns - frame->gpu_start_ns,
           "frame %u is busy for longer than its span", frame->number);
    EXPECT(take, frame->gpu_start_ns > frame->time.start_ns - CLOCK_SLACK_NS,
           "frame %u starts on the GPU %.3f ms before the CPU", frame->number,
           (frame->time.start_ns - frame->gpu_start_ns) / 1e6);
}

/* An arrow goes from the end of a submit to the start of a later one on another queue. */
static bool is_edge(const Take *take, uint32_t track, int64_t time_ns, bool is_end)
{
    for (guint i = 0; i < take->submits->len; i++) {
        const TakeSubmit *submit = &g_array_index(take->submits, TakeSubmit, i);
        const DrtNode *node = &submit->tree->nodes[submit->node];
        if (node->ref.track == track && is_measured(node) &&
            time_ns == (is_end ? get_end_ns(node) : node->event.start_ns))
            return true;
    }
    return false;
}

static char *join_lines(GPtrArray *strings)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < strings->len; i++)
        g_string_append_printf(text, "%s\n", (char *)strings->pdata[i]);
    return g_string_free(text, FALSE);
}

static void check_links(const Take *take)
{
    const DrtStream *stream = take->stream;
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    /* So wide that no arrow is thinned out. */
    DrtTimelineQuery query = {stream->id, stream->about.start_ns, stream->end_ns + 1, 1 << 20};
    g_autoptr(DrtTimeline) timeline = drt_timeline_query(take->session, &query, NULL);
    for (uint32_t i = 0; i < timeline->link_count; i++) {
        const DrtLinkMessage *link = &timeline->links[i];
        g_ptr_array_add(links,
                        g_strdup_printf("%u>%u", stream->tracks[link->signal_track - 1].number,
                                        stream->tracks[link->wait_track - 1].number));
        EXPECT(take,
               is_edge(take, link->signal_track, link->signal_ns, true) &&
                   is_edge(take, link->wait_track, link->wait_ns, false),
               "link %u does not join two submits", i);
        EXPECT(take, link->signal_ns <= link->wait_ns, "link %u goes back by %.3f ms", i,
               (link->signal_ns - link->wait_ns) / 1e6);
    }
    g_ptr_array_sort(links, compare_strings);
    g_autofree char *arrows = join_lines(links);
    g_autofree char *expected = join_lines(take->script->links);
    EXPECT_TEXT(take, arrows, expected);
}

static void check_submits(const Take *take)
{
    const GPtrArray *scripts = take->script->submits;
    if (!EXPECT_EQUAL(take, take->submits->len, take->mode == DRT_MODE_FRAME ? 0 : scripts->len))
        return;
    /* Threads that submit at once may print in another order than they were counted in. */
    bool knows_frames = !(take->scene->flags & SCENE_OWN_FRAMES) && take->script->devices == 1 &&
                        ((const ScriptSubmit *)scripts->pdata[scripts->len - 1])->queue == 0;
    const DrtNode *previous = NULL;
    for (guint i = 0; i < take->submits->len; i++) {
        const TakeSubmit *submit = &g_array_index(take->submits, TakeSubmit, i);
        const ScriptSubmit *script = scripts->pdata[i];
        EXPECT_EQUAL(take, submit->track->number, script->queue);
        if (knows_frames)
            EXPECT_EQUAL(take, submit->tree->frame.number, script->call);
        check_submit(take, submit, script);

        const DrtNode *node = &submit->tree->nodes[submit->node];
        if (i > 0 && submit[-1].track != submit->track)
            previous = NULL;
        if (is_measured(node)) {
            EXPECT(take, !previous || get_end_ns(previous) <= node->event.start_ns,
                   "submit %u overlaps the one before", i);
            previous = node;
        }
    }
}

void check_session(const Take *take)
{
    bool all_timed = is_all_timed(take);
    check_notes(take);
    check_counts(take);
    check_submits(take);
    for (guint i = 0; i < take->trees->len; i++) {
        const DrtTree *tree = take->trees->pdata[i];
        check_frame(take, &tree->frame, all_timed);
        check_times(take, tree);
    }
    if (take->mode != DRT_MODE_FRAME && all_timed)
        check_links(take);
    check_report(take);
    check_export(take);
}

static Take *play_bare(const Scene *scene)
{
    if (!scene_is_validated(scene) && !(scene->flags & SCENE_NO_VALIDATION))
        g_test_message("Not validated: the validation layer is absent or too old for this scene");
    return take_play(scene, BARE);
}

Take *check_gated(const Scene *scene, DrtMode mode, const char *gate, uint32_t frames)
{
    g_autoptr(Take) bare = play_bare(scene);
    if (!bare)
        return NULL;
    g_autoptr(Take) take = take_start(scene, mode, gate != NULL);
    if (gate) {
        take_wait_for_frames(take, frames);
        take_open_gate(take, gate);
    }
    if (!take_finish(take))
        return NULL;
    check_unharmed(take, bare);
    check_session(take);
    return g_steal_pointer(&take);
}

Take *check_mode(const Scene *scene, DrtMode mode)
{
    return check_gated(scene, mode, NULL, 0);
}

static char *dup_outline(const Take *take, DrtMode mode)
{
    GString *outline = g_string_new(NULL);
    for (guint i = 0; i < take->submits->len; i++)
        append_outline(outline, &g_array_index(take->submits, TakeSubmit, i), mode);
    return g_string_free(outline, FALSE);
}

static bool is_affordable(DrtMode mode)
{
    guint turn = (mode + g_str_hash(g_test_get_path())) % (DRT_LEVEL_COUNT - 1);
    return g_test_thorough() || mode == DRT_MODE_DRAWCALL || (!IS_SANITIZED && turn < 2);
}

void check_scene(const Scene *scene)
{
    g_autoptr(Take) bare = play_bare(scene);
    if (!bare)
        return;

    Scene as_gpu = *scene;
    as_gpu.environment[g_strv_length((char **)scene->environment)] = AS_GPU;

    /* All at once, which is quicker, and loads the machine as a game would. */
    g_autoptr(GPtrArray) takes = g_ptr_array_new_with_free_func((GDestroyNotify)take_free);
    for (int mode = 0; mode < DRT_LEVEL_COUNT; mode++) {
        if (is_affordable(mode))
            g_ptr_array_add(takes, take_start(scene, mode, false));
    }

    if (!(scene->flags & SCENE_CPU_ONLY))
        g_ptr_array_add(takes, take_start(&as_gpu, DRT_MODE_DRAWCALL, false));

    const Take *finest = takes->pdata[0];
    for (guint i = 0; i < takes->len; i++) {
        Take *take = takes->pdata[i];
        if (!take_finish(take))
            continue;
        check_unharmed(take, bare);
        check_session(take);
        if (take != finest && finest->session && !(scene->flags & SCENE_ODD_LABELS)) {
            g_autofree char *outline = dup_outline(take, DRT_MODE_DRAWCALL);
            g_autofree char *expected = dup_outline(finest, take->mode);
            EXPECT_TEXT(take, outline, expected);
        }
    }
}
