#include "tests/fuzz/engine.h"

#include "backends/amd/sources.h"
#include "backends/intel/sources.h"
#include "engine/formats/import.h"
#include "engine/formats/log-formats.h"
#include "tests/engine/session/generate.h"

const FuzzTarget *const fuzz_targets[] = {
    &fuzz_messages,     &fuzz_link,       &fuzz_blobs,          &fuzz_session, &fuzz_formulas,
    &fuzz_mangohud,     &fuzz_presentmon, &fuzz_vulkanprofiler, &fuzz_sensors, &fuzz_oa_sets,
    &fuzz_oa_recording, &fuzz_rgp,        &fuzz_sqtt,           NULL,
};

static const DrtLogFormat *const log_formats[] = {&drt_rgp_format, &drt_i915_perf_format,
                                                  &drt_sqtt_log_format, NULL};

bool fuzz_import(const char *name, const uint8_t *bytes, size_t size_bytes)
{
    drt_log_formats_set(log_formats);
    g_autoptr(GError) error = NULL;
    g_autoptr(DrtSession) session = drt_open_any(fuzz_write(name, bytes, size_bytes), NULL, &error);
    g_assert_true(!session != !error);
    g_assert_true(!error || g_utf8_validate(error->message, -1, NULL));
    if (session && fuzz_is_one_in(4, bytes, size_bytes)) {
        error = fuzz_read_session(session);
        g_assert_no_error(error);
    }
    return session != NULL;
}

static void generate(const char *path)
{
    drt_generate_session(path, &(DrtGenerateOptions){.frames = 1100,
                                                     .passes = 2,
                                                     .draws = 50,
                                                     .hitch_frame = 9,
                                                     .counters = 2,
                                                     .label_each_draw = true});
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
        {"messages.drawtime", fuzz_record_messages},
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
