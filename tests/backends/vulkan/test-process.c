/* The agent as a guest: in a process that forks, unloads it or dies, with a recorder that stalls or
 * dies, and as a library among others. */
#include "tests/backends/vulkan/checks.h"

#include <link.h>
#include <signal.h>

/* The validation layer starts threads of its own, and hangs in the exit of a forked child, as
 * Mesa's shader cache can. */
static const Scene guests[] = {
    {"guest", SCENE_NO_VALIDATION},
    {"forking", SCENE_NO_VALIDATION, {"MESA_SHADER_CACHE_DISABLE=true"}},
    {"reload", SCENE_NO_VALIDATION},
    {"sweep", SCENE_NO_VALIDATION, {"MESA_SHADER_CACHE_DISABLE=true"}},
};

static void test_guest(gconstpointer scene)
{
    g_autoptr(Take) take = check_mode(scene, DRT_MODE_DRAWCALL);
    if (take)
        EXPECT_EQUAL(take, take->info->state, DRT_SESSION_FINISHED);
}

/* What was done before the loss keeps its times. Validation 1.3.239 knows nothing of a loss, and
 * takes all that was pending for still in use. */
static void test_lost_device(void)
{
    static const Scene scene = {"lost-device", SCENE_TEST_LAYER | SCENE_NO_VALIDATION,
                                .note = "device was lost|VK_DRAWTIME_device_loss|not finished"};
    g_autoptr(Take) take = check_gated(&scene, DRT_MODE_DRAWCALL, "lose", 5);
    if (!take)
        return;
    EXPECT(take, strstr(take->run->err, "device was lost"), "the loss is not told");
    EXPECT(take, strstr(take->run->err, "VK_DRAWTIME_device_loss"),
           "the unknown extension is not told");
    EXPECT(take, strstr(take->script->facts->str, "wait: 4"), "the program was not told");
}

static bool has_ended(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    return !g_file_get_contents(path, &status, NULL, NULL) || strstr(status, "(zombie)");
}

/* The agent may hold up an exit for a second; the rest is for a loaded machine. */
static void check_quick_exit(const Take *take)
{
    g_autoptr(Script) script = take_wait_for(take, "end_ns");
    drt_test_wait_until(has_ended(script_get_value(script, "pid")));
    gint64 exit_us = g_get_monotonic_time() - script_get_value(script, "end_ns") / 1000;
    g_test_message("The exit took %.2f s", exit_us / 1e6);
    EXPECT(take, exit_us < 8 * G_TIME_SPAN_SECOND, "the exit was held up");
}

static const Scene hanging[] = {
    {"never-signalled", 0, {NULL}, "had not finished", "pending-work"},
    {"never-signalled", 0, {AS_GPU}, "had not finished", "pending-work-as-gpu"},
};

static void test_exit_with_pending_work(gconstpointer scene)
{
    g_autoptr(Take) bare = take_play(scene, BARE);
    if (!bare)
        return;
    g_autoptr(Take) take = take_start(scene, DRT_MODE_DRAWCALL, true);
    take_wait_for_frames(take, 5);
    take_open_gate(take, "hang");
    check_quick_exit(take);
    if (take_finish(take))
        check_session(take);
}

static const Scene flood = {"flood", SCENE_NO_VALIDATION};

/* Sends the recorder a signal once it has the first frame, and lets the flood loose. It returns
 * when the program has got through that. */
static Take *start_flood(int signal_number)
{
    Take *take = take_start(&flood, DRT_MODE_DRAWCALL, true);
    take_wait_for_frames(take, 1);
    g_subprocess_send_signal(take->run->process, signal_number);
    take_open_gate(take, "flood");
    script_free(take_wait_for(take, "gate\tfinish"));
    return take;
}

/* Of the threads other than the main one, which the agent's worker is among. */
static guint64 read_helper_time_ns(pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    guint64 total_ns = 0;
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "schedstat", NULL);
        g_autofree char *times = NULL;
        if (g_ascii_strtoll(thread, NULL, 10) != pid &&
            g_file_get_contents(path, &times, NULL, NULL)) {
            char *waited;
            total_ns += g_ascii_strtoull(times, &waited, 10);
            total_ns += g_ascii_strtoull(waited, NULL, 10);
        }
    }
    return total_ns;
}

/* The worker has dealt with the flood once it has hardly run, or waited to run, for longer than it
 * would wait for a recorder. */
static bool is_at_rest(pid_t pid)
{
    guint64 before_ns = read_helper_time_ns(pid);
    g_usleep(1500 * G_TIME_SPAN_MILLISECOND);
    return read_helper_time_ns(pid) - before_ns < 300000000;
}

static void test_stalled_recorder(void)
{
    g_autoptr(Take) take = start_flood(SIGSTOP);
    g_autoptr(Script) script = take_wait_for(take, "pid");
    drt_test_wait_until(is_at_rest(script_get_value(script, "pid")));
    g_subprocess_send_signal(take->run->process, SIGCONT);
    take_wait_for_frames(take, 101);
    take_open_gate(take, "finish");
    if (!take_finish(take))
        return;

    g_autoptr(JsonObject) report = take_report(take);
    gint64 dropped = json_object_get_int_member(report, "dropped_events");
    EXPECT(take, dropped > 0, "nothing was dropped, so the queue has no bound");
    EXPECT_EQUAL(take, json_object_get_int_member(report, "draws"),
                 script_get_value(take->script, "draws"));
    EXPECT_EQUAL(take, json_object_get_int_member(report, "frames"), take->script->calls);

    /* A frame is whole or it is a gap, and the last is whole again. */
    const gint64 rows = 3 + 2 * (2 + 5000);
    for (guint i = 1; i <= 100 && i < take->trees->len; i++) {
        const DrtTree *tree = take->trees->pdata[i];
        EXPECT_EQUAL(take, drt_totals_get(&tree->frame.counts, DRT_KIND_DRAW), 10000);
        EXPECT(take,
               tree->node_count == rows ||
                   (tree->node_count == 0 && (gint64)tree->frame.dropped_events >= 10000),
               "frame %u has %u rows and %" G_GUINT64_FORMAT " dropped", i, tree->node_count,
               tree->frame.dropped_events);
    }
    const TakeSubmit *last = &g_array_index(take->submits, TakeSubmit, take->submits->len - 1);
    EXPECT_EQUAL(take, last->tree->frame.number, 101);
}

/* The program ends as it would have, and soon. */
static void test_absent_recorder(gconstpointer signal_number)
{
    g_autoptr(Take) bare = take_play(&flood, BARE);
    if (!bare)
        return;
    g_autoptr(Take) take = start_flood(GPOINTER_TO_INT(signal_number));
    take_open_gate(take, "finish");
    check_quick_exit(take);
    g_subprocess_send_signal(take->run->process, SIGCONT);
    drt_test_finish(take->run);
    take->script = script_parse(take->run->out);
    check_unharmed(take, bare);
    EXPECT(take, !has_complaint(take->run->err), "%s", take->run->err);
}

/* So it stays out of the compositor, and out of the profiler's own window. */
static void test_needs_enabling(void)
{
    g_autofree char *agents = dup_built_path("backends/vulkan");
    g_autofree char *installed = g_strconcat("XDG_CONFIG_DIRS=", agents, NULL);
    const Scene plain = {"guest", SCENE_NO_VALIDATION, {installed}};
    const Scene enabled = {"guest", SCENE_NO_VALIDATION, {installed, "DRAWTIME_ENABLE=1"}};
    g_autoptr(Take) absent = take_play(&plain, BARE);
    g_autoptr(Take) dormant = take_play(&enabled, BARE);
    if (!absent || !dormant)
        return;
    EXPECT_EQUAL(absent, script_get_value(absent->script, "agent"), false);
    EXPECT_EQUAL(dormant, script_get_value(dormant->script, "agent"), true);
    check_unharmed(dormant, absent);
}

/* The extension is the agent's own, and the validation layer objects to it where it is too old. */
static void test_dormant_boundaries(void)
{
    g_autofree char *agents = dup_built_path("backends/vulkan");
    g_autofree char *installed = g_strconcat("XDG_CONFIG_DIRS=", agents, NULL);
    const Scene plain = {"marked-frames"};
    const Scene enabled = {"marked-frames", 0, {installed, "DRAWTIME_ENABLE=1"}};
    g_autoptr(Take) absent = take_play(&plain, BARE);
    g_autoptr(Take) dormant = take_play(&enabled, BARE);
    if (absent && dormant)
        check_unharmed(dormant, absent);
}

/* Without this, silence from the validation layer would prove nothing. */
static void test_validation_is_below(void)
{
    static const Scene scene = {"hazard", SCENE_TEST_LAYER, {"VK_LOADER_DEBUG=layer"}};
    if (!scene_is_validated(&scene)) {
        g_test_skip("There is no validation layer");
        return;
    }
    g_autoptr(Take) take = take_play(&scene, DRT_MODE_DRAWCALL);
    if (!take)
        return;
    EXPECT(take, strstr(take->run->out, "SYNC-HAZARD-WRITE-AFTER-WRITE"), "no hazard was seen");
    EXPECT(take,
           g_regex_match_simple("vkCreateDevice layer callstack.*VK_LAYER_DRAWTIME_profiler.*"
                                "VK_LAYER_KHRONOS_validation.*VK_LAYER_DRAWTIME_faults.*<Device>",
                                take->run->err, G_REGEX_DOTALL, 0),
           "the layers are in another order:\n%s", take->run->err);
}

typedef struct {
    GString *needed; /* each name on a line */
    GString *exported;
    GString *imported;
} Linkage;

static void read_section(Linkage *linkage, const char *file, const ElfW(Shdr) * section,
                         const char *strings)
{
    for (size_t at = 0; at < section->sh_size; at += section->sh_entsize) {
        const void *entry = file + section->sh_offset + at;
        const ElfW(Dyn) *tag = entry;
        const ElfW(Sym) *symbol = entry;
        if (section->sh_type == SHT_DYNAMIC && tag->d_tag == DT_NEEDED)
            g_string_append_printf(linkage->needed, "%s\n", strings + tag->d_un.d_val);
        else if (section->sh_type == SHT_DYNSYM && symbol->st_name)
            g_string_append_printf(symbol->st_shndx ? linkage->exported : linkage->imported, "%s\n",
                                   strings + symbol->st_name);
    }
}

static void expect_lines(const char *what, const GString *lines, const char *pattern, bool match)
{
    g_auto(GStrv) names = g_strsplit(lines->str, "\n", -1);
    g_assert_cmpuint(lines->len, >, 0);
    for (char **name = names; *name && **name; name++) {
        if (g_regex_match_simple(pattern, *name, G_REGEX_ANCHORED, 0) != match)
            g_test_fail_printf("The agent %s %s", what, *name);
    }
}

static void test_linkage(void)
{
    g_autofree char *path = dup_built_path("backends/vulkan/libdrawtime-vulkan.so");
    g_autofree char *file = NULL;
    if (!g_file_get_contents(path, &file, NULL, NULL))
        g_error("Cannot read %s", path);
    g_autoptr(GString) needed = g_string_new(NULL);
    g_autoptr(GString) exported = g_string_new(NULL);
    g_autoptr(GString) imported = g_string_new(NULL);
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (guint i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_DYNAMIC || sections[i].sh_type == SHT_DYNSYM)
            read_section(&(Linkage){needed, exported, imported}, file, &sections[i],
                         file + sections[sections[i].sh_link].sh_offset);
    }

    expect_lines("needs", needed,
                 IS_SANITIZED ? "(libc|ld-linux.*|lib(a|t|ub)san)\\.so" : "(libc|ld-linux.*)\\.so",
                 true);
    expect_lines("exports", exported, "vkNegotiateLoaderLayerInterfaceVersion$", true);
    expect_lines("calls", imported,
                 "(system|popen|v?fork|exec[lv]p?e?|posix_spawnp?|signal|sigaction|setlocale|"
                 "setenv|putenv|chdir|_?exit|s?rand|strtok)$",
                 false);
}

int main(int argc, char **argv)
{
    takes_init(&argc, &argv);
    ADD_SCENES("process", guests, test_guest);
    g_test_add_func("/process/lost-device", test_lost_device);
    ADD_SCENES("process", hanging, test_exit_with_pending_work);
    g_test_add_func("/recorder/stalled", test_stalled_recorder);
    g_test_add_data_func("/recorder/stalled-to-the-end", GINT_TO_POINTER(SIGSTOP),
                         test_absent_recorder);
    g_test_add_data_func("/recorder/killed", GINT_TO_POINTER(SIGKILL), test_absent_recorder);
    g_test_add_func("/library/needs-enabling", test_needs_enabling);
    g_test_add_func("/library/dormant-boundaries", test_dormant_boundaries);
    g_test_add_func("/library/validation-is-below", test_validation_is_below);
    g_test_add_func("/library/linkage", test_linkage);
    return g_test_run();
}
