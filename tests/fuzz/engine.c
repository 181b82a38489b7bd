#include "tests/fuzz/engine.h"

#include "backends/amd/sources.h"
#include "backends/intel/sources.h"
#include "engine/formats/import.h"
#include "engine/session/row-blocks.h"
#include "engine/session/writer-state.h"
#include "tests/engine/session/generate.h"

const FuzzTarget *const fuzz_targets[] = {
    &fuzz_messages, &fuzz_link,     &fuzz_blobs,        &fuzz_session,
    &fuzz_formulas, &fuzz_mangohud, &fuzz_presentmon,   &fuzz_vulkanprofiler,
    &fuzz_sensors,  &fuzz_oa_sets,  &fuzz_oa_recording, &fuzz_rgp,
    &fuzz_sqtt,     &fuzz_shaders,  &fuzz_words,        &fuzz_system,
    NULL,
};

static const DrtLogFormat *const log_formats[] = {&drt_rgp_format, &drt_i915_perf_format,
                                                  &drt_sqtt_log_format, NULL};

/* Making and reading a session costs a hundred times what parsing does, and a writer whose disk is
 * full ignores all that it is given. */
static DrtWriter *get_full_writer(void)
{
    static DrtWriter *writer;
    if (!writer) {
        writer = drt_writer_new(fuzz_get_path("full.drawtime"), &(DrtWriterOptions){0}, NULL);
        drt_database_fail(drt_writer_change(writer), DRT_SESSION_ERROR_FULL, NULL);
    }
    return writer;
}

static bool parse_log(const DrtLogFormat *format, const char *path)
{
    const DrtImportOptions options = {0};
    DrtLog log;
    drt_log_init(&log, path, &options, NULL);
    const bool is_known = !log.error && format->recognise(&log);
    log.writer = get_full_writer();
    if (is_known)
        format->read(&log);
    g_assert_true(!log.error || g_utf8_validate(log.error->message, -1, NULL));
    const bool is_taken = is_known && (!log.error || log.error->code == DRT_SESSION_ERROR_FULL);
    drt_log_clear(&log);
    return is_taken;
}

bool fuzz_import(const DrtLogFormat *format, const char *name, const uint8_t *bytes,
                 size_t size_bytes)
{
    const char *path = fuzz_write(name, bytes, size_bytes);
    if (!fuzz_goes_deep(256, bytes, size_bytes))
        return parse_log(format, path);
    drt_log_formats_set(log_formats);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_open_any(path, NULL, &error);
    g_assert_true(!session != !error);
    g_assert_true(!error || g_utf8_validate(error->message, -1, NULL));
    if (session) {
        error = fuzz_read_session(session);
        g_assert_no_error(error);
    }
    return session != NULL;
}

static void generate(const char *path)
{
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 1100,
                                                     .passes = 2,
                                                     .draws = 6,
                                                     .hitch_frame = 9,
                                                     .counters = 2,
                                                     .label_each_draw = true});
}

/* Only long tables get blocks. The first of each is kept, and few of the rows. */
static void record_with_row_blocks(const char *path)
{
    fuzz_record_messages(path);
    g_auto(DrtDatabase) database;
    drt_database_init(&database, path, true);
    drt_database_connect(&database, path, "mode=rw");
    drt_database_execute(
        &database,
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 16384)"
        " INSERT INTO resources (stream, id, created_ns, destroyed_ns, kind, size_bytes, name)"
        " SELECT 1, i, i, iif(i < 40, NULL, i + 9), i % 3, i, i / 8 FROM n;"
        "INSERT INTO heap_samples (stream, id, heap, time_ns, allocated_bytes)"
        " SELECT 1, id, 1, id, id FROM resources WHERE id > 1");
    drt_row_blocks_write(&database);
    drt_database_execute(&database, "DELETE FROM resources WHERE id > 9;"
                                    "DELETE FROM heap_samples WHERE id > 9;"
                                    "DELETE FROM row_blocks WHERE min_start_ns > 99; VACUUM");
    g_assert_no_error(database.error);
}

static void import_rgp(const char *path)
{
    drt_log_formats_set(log_formats);
    g_autoptr(GByteArray) file = fuzz_make_rgp(0);
    g_assert_true(drt_import(fuzz_write("sample.rgp", file->data, file->len), path,
                             &(DrtImportOptions){0}, NULL, NULL));
}

const char *fuzz_get_sample(unsigned number)
{
    static const struct {
        const char *name;
        void (*make)(const char *path);
    } samples[FUZZ_SAMPLE_COUNT] = {
        {SAMPLES_FOLDER "/format-1.drawtime"},
        {SAMPLES_FOLDER "/format-2.drawtime"},
        {"messages.drawtime", record_with_row_blocks},
        {"waves.drawtime", import_rgp},
        {"long.drawtime", generate},
    };
    if (!samples[number].make)
        return samples[number].name;
    const char *path = fuzz_get_path(samples[number].name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        samples[number].make(path);
    return path;
}
