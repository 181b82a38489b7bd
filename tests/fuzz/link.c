/* What comes from another machine. The first byte is a message's type and the rest its body, so
 * that a change of its length is not refused at once; or else the rest is a whole link's bytes. */
#include "engine/remote/link.h"

#include "engine/session/mirror.h"
#include "tests/engine/session/generate.h"
#include "tests/fuzz/engine.h"

#include <fcntl.h>

#define MAGIC 0x4c545244u
#define WITH_HEADERS UINT8_MAX

typedef struct {
    uint32_t magic;
    uint32_t type;
    uint64_t size_bytes;
} Header;

static DrtWriter *writer;
static DrtReplica *replica;

static bool take_changes(GVariant *body)
{
    g_autoptr(GBytes) changes = g_variant_get_data_as_bytes(body);
    const bool is_taken = drt_replica_apply(replica, changes);
    g_assert_cmpuint(drt_replica_get_ending(replica, &(int){0}), <, DRT_ENDING_COUNT);
    return is_taken;
}

/* Launches are also kept in the settings, and edited as text. */
static void take_launch(GVariant *body)
{
    g_autoptr(DrtLaunch) launch = drt_launch_read_variant(body);
    g_autofree char *command = drt_launch_dup_command_text(launch);
    g_assert_true(g_utf8_validate(command, -1, NULL));
    g_autofree char *arguments = drt_launch_dup_arguments_text(launch);
    drt_launch_parse_arguments(launch, arguments, NULL);
    drt_launch_parse_arguments(launch, launch->program, NULL);
    drt_launch_parse_environment(launch, launch->program, NULL);
}

static bool take(DrtLinkType type, GVariant *body)
{
    if (type == DRT_LINK_FAILURE)
        g_error_free(drt_decode_error(body));
    if (type == DRT_LINK_PROGRAMS)
        g_ptr_array_unref(drt_decode_programs(body));
    if (type == DRT_LINK_CHECKS)
        g_ptr_array_unref(drt_decode_checks(body));
    if (type == DRT_LINK_PLANS)
        g_array_unref(drt_decode_plans(body));
    if (type == DRT_LINK_LAUNCH)
        take_launch(body);
    if (type == DRT_LINK_SURVEYED) {
        g_autoptr(DrtSurvey) survey = drt_decode_survey(body, NULL);
        drt_survey_check(survey, "geometry,hw.*,overdraw", NULL);
    }
    if (type == DRT_LINK_STATUS) {
        g_assert_cmpuint(drt_decode_status(body).state, <=, DRT_RECORDER_FINISHED);
        g_assert_cmpint(drt_decode_options(body).keep_ns, >=, 0);
    }
    return type != DRT_LINK_CHANGES || take_changes(body);
}

static bool run_link(const uint8_t *bytes, size_t size_bytes)
{
    DrtLink *link = drt_link_new(open("/dev/null", O_RDONLY | O_CLOEXEC),
                                 open("/dev/null", O_WRONLY | O_CLOEXEC), bytes, size_bytes);
    bool is_taken = false;
    DrtLinkType type;
    for (GVariant *body; drt_link_receive(link, &type, &body) == DRT_LINK_GOT_MESSAGE;
         g_variant_unref(body))
        is_taken = take(type, body);
    drt_link_free(link);
    return is_taken;
}

static bool run(const uint8_t *bytes, size_t size_bytes)
{
    if (!size_bytes)
        return false;
    if (*bytes == WITH_HEADERS)
        return run_link(bytes + 1, size_bytes - 1);
    const DrtLinkType type = *bytes % DRT_LINK_TYPE_COUNT;
    g_autoptr(GBytes) content = g_bytes_new(bytes + 1, size_bytes - 1);
    g_autoptr(GVariant) body = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(drt_link_shapes[type]), content, FALSE));
    return g_variant_is_normal_form(body) && take(type, body);
}

static void add_body(GPtrArray *seeds, DrtLinkType type, GVariant *body)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(body);
    fuzz_add_tagged_seed(seeds, type, g_variant_get_data(value), g_variant_get_size(value));
}

static void add_text(GPtrArray *seeds, DrtLinkType type, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) value =
        g_variant_parse(G_VARIANT_TYPE(drt_link_shapes[type]), text, NULL, NULL, &error);
    g_assert_no_error(error);
    add_body(seeds, type, value);
}

static void add_changes(GBytes *changes, void *seeds)
{
    fuzz_add_tagged_seed(seeds, DRT_LINK_CHANGES, g_bytes_get_data(changes, NULL),
                         g_bytes_get_size(changes));
}

#define TRAITS "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]"
#define CATALOGUE                                                                                  \
    "([([b'hw.a', b'A', b'G', b'D', b'S'], 0, " TRAITS                                             \
    "), ([b'pipeline.fragment_invocations'], 5, " TRAITS                                           \
    ")], [(b'device.compute_units', 4.0, 0)])"

static void prepare(GPtrArray *seeds)
{
    add_text(seeds, DRT_LINK_FAILURE, "(1, b'Cannot')");
    add_text(seeds, DRT_LINK_PROGRAMS,
             "[(7, b'game', b'Vulkan', b'GPU', 60.0, true, true, false, just b'Busy', 9)]");
    add_text(seeds, DRT_LINK_CHECKS, "[(1, b'id', b'Group', b'Title', b'Why', b'Do', b'ls')]");
    add_text(seeds, DRT_LINK_PLANS, "[(2, [b'hw.a'])]");
    add_text(seeds, DRT_LINK_SURVEYED,
             "([(b'GPU', b'Driver', 4098, nothing, " CATALOGUE ", [b'Note'])], " CATALOGUE ", [])");
    add_body(seeds, DRT_LINK_STATUS, drt_encode_status(&(DrtRecorderStatus){.frames = 5}));
    g_autoptr(DrtLaunch) launch = drt_launch_new("A='a b'", (const char *[]){"-x", "c d", NULL});
    launch->settings[DRT_SETTING_SAMPLING_MODE] = DRT_MODE_FRAME;
    launch->counters = g_strdup("geometry");
    drt_launch_parse_environment(launch, "A=1", NULL);
    add_body(seeds, DRT_LINK_LAUNCH, drt_launch_to_variant(launch));
    fuzz_add_tagged_seed(seeds, WITH_HEADERS, &(Header){MAGIC, DRT_LINK_CHANGES}, sizeof(Header));

    g_autoptr(DrtWriter) original =
        drt_writer_new(fuzz_get_path("original.drawtime"), &(DrtWriterOptions){0}, NULL);
    drt_mirror_start(original, false, add_changes, seeds);
    g_autoptr(DrtGenerator) generator =
        drt_generator_new(original, &(DrtGenerateOptions){.draws = 4, .pipelines = 2});
    drt_generator_add_frame(generator);
    drt_writer_finish(original, DRT_ENDING_STOPPED, 0, NULL);

    writer = drt_writer_new(fuzz_get_path("replica.drawtime"), &(DrtWriterOptions){0}, NULL);
    replica = drt_replica_new(writer);
}

const FuzzTarget fuzz_link = {"link", prepare, run, 300};
