#include "tests/backends/opencl/play.h"

#include "engine/session/arguments.h"
#include "engine/wire/each.h"

void plays_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    /* PoCL's own compiles cost far more than the scenes, so each kernel gets one for all sizes. */
    g_setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", TRUE);
    g_setenv("POCL_MAX_PTHREAD_COUNT", "2", TRUE);
    g_setenv("OCL_ICD_VENDORS", g_getenv("DRT_TEST_OPENCL_ICD") ?: "pocl.icd", TRUE);
    g_setenv("DRAWTIME_APIS", "opencl", TRUE);
    /* The driver and its compiler keep much until the end. */
    g_setenv("ASAN_OPTIONS", "detect_leaks=0", TRUE);
}

char *dup_workload_path(void)
{
    return drt_test_dup_built_path("tests/backends/opencl/drawtime-opencl-workload");
}

static void clear_command(void *command)
{
    g_free(((PlayCommand *)command)->text);
}

static GArray *new_commands(void)
{
    GArray *commands = g_array_new(FALSE, FALSE, sizeof(PlayCommand));
    g_array_set_clear_func(commands, clear_command);
    return commands;
}

static char *dup_facts(const char *journal)
{
    g_autoptr(GRegex) others = g_regex_new("^(?!fact\t).*\n", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(others, journal, -1, 0, "", 0, NULL);
}

static void read_journal(Play *self, const char *journal)
{
    g_auto(GStrv) lines = g_strsplit(journal, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, "\t", -1);
        if (g_str_equal(*line, "frame")) {
            self->frames++;
        } else if (g_str_has_prefix(*line, "command\t")) {
            PlayCommand command = {g_ascii_strtoull(words[1], NULL, 10), self->frames,
                                   g_strjoinv("\t", words + 2)};
            g_array_append_val(self->commands, command);
        } else if (g_str_has_prefix(*line, "times\t")) {
            PlayCommand *command =
                &g_array_index(self->commands, PlayCommand, g_ascii_strtoull(words[1], NULL, 10));
            command->has_times = true;
            for (size_t i = 0; i < G_N_ELEMENTS(command->times_ns); i++)
                command->times_ns[i] = g_ascii_strtoll(words[2 + i], NULL, 10);
        }
    }
    self->facts = dup_facts(journal);
}

static void add_row(Play *self, DrtNames *names, const DrtTree *tree, const DrtNode *submit)
{
    const DrtEvent *inner = &tree->nodes[submit->end - 1].event;
    const DrtCommandName *command = drt_names_get_command(names, inner->command);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\t%s\t", command->name, submit->name);
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count = drt_arguments_decode(command->signature, inner, arguments);
    DRT_FOR_EACH (const DrtArgument, argument, arguments, count) {
        g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, argument->value);
        const char *value = drt_argument_look_up(names, argument) ?: number;
        if (*value)
            g_string_append_printf(text, "%s%.*s=%s", argument > arguments ? "," : "",
                                   argument->name_length, argument->name, value);
    }

    const DrtEvent *event = &submit->event;
    PlayCommand row = {self->stream->tracks[submit->ref.track - 1].number,
                       tree->frame.number,
                       g_string_free(text, FALSE),
                       event->start_ns != DRT_UNMEASURED,
                       .tree = tree,
                       .submit = submit};
    drt_arguments_decode(drt_names_get_command(names, event->command)->signature, event, arguments);
    for (int i = 0; row.has_times && i < 4; i++)
        row.times_ns[i] = event->start_ns + (i < 2    ? -(int64_t)arguments[i].value
                                             : i == 3 ? event->duration_ns
                                                      : 0);
    g_array_append_val(self->rows, row);
}

Play *play_load(char *path)
{
    g_autoptr(GError) error = NULL;
    Play *self = g_new(Play, 1);
    *self = (Play){path, .commands = new_commands(), .rows = new_commands(),
                   .trees = g_ptr_array_new_with_free_func((GDestroyNotify)drt_tree_unref),
                   .session = drt_session_open(path, &error)};
    g_assert_no_error(error);
    self->info = drt_session_get_info(self->session);
    self->stream = &self->info->streams[0];
    g_assert_cmpstr(self->stream->about.api, ==, "OpenCL");
    for (uint32_t i = 0; i < drt_frame_list_get_length(self->stream->frames); i++) {
        DrtTree *tree = drt_tree_load(self->session, self->stream->id, i, DRT_TREE_GPU, &error);
        g_assert_no_error(error);
        g_ptr_array_add(self->trees, tree);
    }
    drt_session_begin(self->session);
    g_autoptr(DrtNames) names = drt_names_new(self->session, self->stream->id);
    for (guint i = 0; i < self->trees->len; i++) {
        const DrtTree *tree = self->trees->pdata[i];
        for (uint32_t root = 0; root < tree->node_count; root = tree->nodes[root].end)
            add_row(self, names, tree, &tree->nodes[root]);
    }
    g_assert_true(drt_session_end(self->session, NULL));
    return self;
}

Play *play_record(const char *scene, const char *mode, const char *fault)
{
    static int count;
    g_autofree char *name = g_strdup_printf("%s-%d.drawtime", scene, count++);
    char *path = drt_test_dup_temp_path(name);
    g_autofree char *workload = dup_workload_path();
    g_autofree char *faults = drt_test_dup_built_path("tests/backends/opencl/libfaults.so");
    /* The first layer is next to the driver. */
    const char *script =
        "[ -z \"$DRT_FAULT\" ] || OPENCL_LAYERS=\"$0:$OPENCL_LAYERS\"; exec \"$@\"";
    g_autofree char *chosen = g_strconcat("DRT_FAULT=", fault, NULL);
    DrtTestRun *run =
        drt_test_run_drawtime(DRT_STRV("record", "-o", path, "--mode", mode ?: "auto", "--", "sh",
                                       "-c", script, faults, workload, scene),
                              DRT_STRV(chosen));
    drt_test_assert_status(run, 0);
    g_assert_null(strstr(run->err, "Sanitizer"));
    Play *self = play_load(path);
    self->run = run;
    read_journal(self, run->out);
    return self;
}

void play_free(Play *self)
{
    g_array_unref(self->rows);
    g_array_unref(self->commands);
    g_ptr_array_unref(self->trees);
    drt_session_free(self->session);
    g_clear_pointer(&self->run, drt_test_run_free);
    g_free(self->facts);
    g_free(self->path);
    g_free(self);
}

static bool has_same_times(const PlayCommand *own, const PlayCommand *row)
{
    for (int i = 0; own->has_times && i < 4; i++) {
        if (!row->has_times ||
            own->times_ns[i] - own->times_ns[2] != row->times_ns[i] - row->times_ns[2])
            return false;
    }
    return true;
}

void play_check_commands(Play *self, bool is_ordered)
{
    g_assert_cmpuint(self->rows->len, ==, self->commands->len);
    g_autofree bool *is_taken = g_new0(bool, self->rows->len);
    for (guint i = 0; i < self->commands->len; i++) {
        PlayCommand *own = &g_array_index(self->commands, PlayCommand, i);
        guint at = 0;
        while (at < self->rows->len &&
               (is_taken[at] || play_get(self->rows, at)->queue != own->queue ||
                !(is_ordered || has_same_times(own, play_get(self->rows, at)))))
            at++;
        g_assert_cmpuint(at, <, self->rows->len);
        const PlayCommand *row = play_get(self->rows, at);
        is_taken[at] = true;
        g_assert_cmpstr(row->text, ==, own->text);
        g_assert_cmpuint(row->frame, ==, own->frame);
        g_assert_true(has_same_times(own, row));
        own->tree = row->tree;
        own->submit = row->submit;
    }
}

void play_check_facts(const Play *self, const char *scene)
{
    g_autofree char *workload = dup_workload_path();
    g_autoptr(DrtTestRun) bare = drt_test_run(DRT_STRV(workload, scene), NULL);
    drt_test_assert_status(bare, 0);
    g_autofree char *facts = dup_facts(bare->out);
    g_assert_cmpstr(facts, !=, "");
    g_assert_cmpstr(self->facts, ==, facts);
}

void play_check_note(const Play *self, const char *text)
{
    if (self->info->note_count > (text != NULL))
        g_error("Unexpected note: %s", self->info->notes[self->info->note_count - 1].text);
    if (text) {
        g_assert_cmpuint(self->info->note_count, ==, 1);
        drt_test_assert_contains(self->info->notes[0].text, text);
    }
}

char *play_query(const Play *self, const char *sql, int columns)
{
    GString *answer = g_string_new(NULL);
    drt_session_begin(self->session);
    {
        g_auto(DrtQuery) query = DRT_SELECT(self->session, sql);
        while (drt_query_step(&query)) {
            for (int i = 0; i < columns; i++)
                g_string_append_printf(answer, "%s%s",
                                       i             ? "|"
                                       : answer->len ? "\n"
                                                     : "",
                                       drt_query_peek_text(&query));
        }
    }
    g_autoptr(GError) error = NULL;
    drt_session_end(self->session, &error);
    g_assert_no_error(error);
    return g_string_free(answer, FALSE);
}
