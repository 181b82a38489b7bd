#include "config.h"

#include "engine/remote/protocol.h"

#include "engine/session/mirror.h"

#include <math.h>

/* Goes up when a message changes its meaning and not its shape. */
#define REVISION "1"

#define MAX_TEXT_BYTES 4096
#define MAX_LISTED 4096

#define PROGRAM_FORMAT "(i^&ay^&ay^&aydbbb@mayt)"

const char *const drt_link_shapes[DRT_LINK_TYPE_COUNT] = {
    [DRT_LINK_PING] = "()",
    [DRT_LINK_FORMULAS] = "a(ays)",
    [DRT_LINK_FAILURE] = "(uay)",
    [DRT_LINK_DISCOVER] = "()",
    [DRT_LINK_PROGRAMS] = "a(iayayaydbbbmayt)",
    [DRT_LINK_EXAMINE] = "()",
    [DRT_LINK_CHECKS] = "a(uayayayayayay)",
    [DRT_LINK_TRIGGER] = "(uayi)", /* the trigger, its text and a pid */
    [DRT_LINK_TRIGGERED] = "(uu)",
    [DRT_LINK_SURVEY] = "(mayaay)", /* the request and the variables */
    [DRT_LINK_SURVEYED] = "(a" DRT_SHAPE_DEVICE DRT_SHAPE_CATALOGUE "aay)",
    [DRT_LINK_PLAN] = "(mayaay)",
    [DRT_LINK_PLANS] = "a(uaay)",
    [DRT_LINK_RECORD] = "(uia{sv}ax)", /* a DrtTarget's kind, pid and launch, and the options */
    [DRT_LINK_SETTING] = "(uu)",
    [DRT_LINK_COUNTERS] = "ay",
    [DRT_LINK_PULL] = "(uay)",
    [DRT_LINK_SIGNAL] = "i",
    [DRT_LINK_STOP] = "()",
    [DRT_LINK_QUIT] = "()",
    [DRT_LINK_CHANGES] = "ay",
    [DRT_LINK_OUTPUT] = "s",
    [DRT_LINK_NOTE] = "ay",
    [DRT_LINK_LAUNCH] = "a{sv}",
    [DRT_LINK_STATUS] = "ax",
};

/* A whole number in a structure. */
typedef struct {
    const char *name;
    size_t offset;
    size_t size_bytes;
    int64_t least;
    int64_t most;
} Field;

#define FIELD(type, member, ...)                                                                   \
    {                                                                                              \
#member, offsetof(type, member), sizeof((type *)0)->member, __VA_ARGS__                    \
    }
#define STATUS(member, least, most) FIELD(DrtRecorderStatus, member, least, most)
#define OPTION(member, most) FIELD(DrtRecorderOptions, member, 0, most)

/* The file's size is the near end's own. */
static const Field status_fields[] = {
    STATUS(state, 0, DRT_RECORDER_FINISHED),
    STATUS(has_work, 0, 1),
    STATUS(counters_only, 0, 1),
    STATUS(delay_left_ns, 0, INT64_MAX),
    STATUS(marks, 0, UINT32_MAX),
    STATUS(can_trace, 0, 1),
    STATUS(is_tracing, 0, 1),
    STATUS(traces, 0, UINT32_MAX),
    STATUS(frames, 0, UINT32_MAX),
    STATUS(events, 0, INT64_MAX),
    STATUS(dropped_events, 0, INT64_MAX),
    STATUS(mode, DRT_SETTING_UNSET, DRT_MODE_COUNT - 1),
    STATUS(counter_passes, 0, DRT_MAX_COUNTERS),
    STATUS(elapsed_ns, 0, INT64_MAX / 2),
    STATUS(pid, 0, INT32_MAX),
    STATUS(running, 0, 1),
    STATUS(exited, 0, 1),
    STATUS(exit_status, 0, 255),
    STATUS(exit_signal, 0, 127),
    STATUS(quit, 0, 1),
    {NULL},
};

static const Field option_fields[] = {
    OPTION(frame_limit, UINT32_MAX),
    OPTION(duration_limit_ns, INT64_MAX),
    OPTION(delay_ns, INT64_MAX),
    OPTION(keep_ns, INT64_MAX),
    {NULL},
};

static gpointer make_identity(gpointer data)
{
    g_autofree char *layout = drt_mirror_dup_layout();
    g_autoptr(GString) text = g_string_new(layout);
    g_string_append_printf(text, " %s %d", REVISION, G_BYTE_ORDER);
    for (DrtLinkType type = 0; type < DRT_LINK_TYPE_COUNT; type++)
        g_string_append(text, drt_link_shapes[type]);
    for (const Field *field = status_fields; field->name; field++)
        g_string_append(text, field->name);
    for (const Field *field = option_fields; field->name; field++)
        g_string_append(text, field->name);
    for (DrtSettingId id = 0; id < DRT_SETTING_COUNT; id++)
        g_string_append(text, drt_settings[id].name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return g_strdup_printf("%s %.16s", DRT_VERSION, digest);
}

const char *drt_protocol_get_identity(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, make_identity, NULL);
}

GVariant *drt_encode_optional_text(const char *text)
{
    return g_variant_new_maybe(G_VARIANT_TYPE_BYTESTRING,
                               text ? g_variant_new_bytestring(text) : NULL);
}

char *drt_decode_optional_text(GVariant *value)
{
    g_autoptr(GVariant) text = g_variant_get_maybe(value);
    return text ? g_variant_dup_bytestring(text, NULL) : NULL;
}

char *drt_decode_text(const char *bytes)
{
    return g_utf8_make_valid(bytes, (gssize)strnlen(bytes, MAX_TEXT_BYTES));
}

GVariant *drt_encode_error(const GError *error)
{
    return g_variant_new("(u^ay)",
                         error->domain == DRT_RECORD_ERROR ? error->code : DRT_RECORD_ERROR_SETUP,
                         error->message);
}

GError *drt_decode_error(GVariant *value)
{
    uint32_t code;
    const char *bytes;
    g_variant_get(value, "(u^&ay)", &code, &bytes);
    g_autofree char *message = drt_decode_text(bytes);
    return g_error_new_literal(DRT_RECORD_ERROR, (int)MIN(code, DRT_RECORD_ERROR_PROTOCOL),
                               message);
}

GVariant *drt_encode_programs(const GPtrArray *programs)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(drt_link_shapes[DRT_LINK_PROGRAMS]));
    for (guint i = 0; i < programs->len; i++) {
        const DrtRunningProgram *each = programs->pdata[i];
        g_variant_builder_add(&builder, PROGRAM_FORMAT, each->pid, each->name, each->api,
                              each->device, each->frames_per_s, each->has_agent, each->presents,
                              each->is_recorded, drt_encode_optional_text(each->problem),
                              each->start_ticks);
    }
    return g_variant_builder_end(&builder);
}

GPtrArray *drt_decode_programs(GVariant *value)
{
    GPtrArray *programs = g_ptr_array_new_with_free_func((GDestroyNotify)drt_running_program_free);
    for (size_t i = 0; i < MIN(g_variant_n_children(value), MAX_LISTED); i++) {
        DrtRunningProgram *each = g_new0(DrtRunningProgram, 1);
        const char *name, *api, *device;
        g_autoptr(GVariant) optional = NULL;
        g_variant_get_child(value, i, PROGRAM_FORMAT, &each->pid, &name, &api, &device,
                            &each->frames_per_s, &each->has_agent, &each->presents,
                            &each->is_recorded, &optional, &each->start_ticks);
        g_autofree char *problem = drt_decode_optional_text(optional);
        each->name = drt_decode_text(name);
        each->api = drt_decode_text(api);
        each->device = drt_decode_text(device);
        each->problem = problem ? drt_decode_text(problem) : NULL;
        if (!(each->frames_per_s >= 0 && each->frames_per_s < 1e9))
            each->frames_per_s = NAN;
        g_ptr_array_add(programs, each);
    }
    return programs;
}

#define CHECK_FORMAT "(u^&ay^&ay^&ay^&ay^&ay^&ay)"

GVariant *drt_encode_checks(const GPtrArray *checks)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(drt_link_shapes[DRT_LINK_CHECKS]));
    for (guint i = 0; i < checks->len; i++) {
        const DrtCheck *check = checks->pdata[i];
        g_variant_builder_add(&builder, CHECK_FORMAT, check->health, check->id, check->group,
                              check->title, check->detail, check->remedy, check->command);
    }
    return g_variant_builder_end(&builder);
}

GPtrArray *drt_decode_checks(GVariant *value)
{
    GPtrArray *checks = drt_checks_new();
    for (size_t i = 0; i < MIN(g_variant_n_children(value), MAX_LISTED); i++) {
        DrtCheck check;
        g_variant_get_child(value, i, CHECK_FORMAT, &check.health, &check.id, &check.group,
                            &check.title, &check.detail, &check.remedy, &check.command);
        check.health = MIN((uint32_t)check.health, DRT_HEALTH_BROKEN);
        drt_checks_add(checks, &check);
    }
    return checks;
}

static GVariant *encode_fields(const Field *field, const void *structure)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE("ax"));
    for (; field->name; field++) {
        const void *at = (const char *)structure + field->offset;
        g_variant_builder_add(&builder, "x",
                              field->size_bytes == sizeof(int64_t) ? *(const int64_t *)at
                              : field->least < 0                   ? (int64_t) * (const int32_t *)at
                                                 : (int64_t) * (const uint32_t *)at);
    }
    return g_variant_builder_end(&builder);
}

static void decode_fields(const Field *field, GVariant *value, void *structure)
{
    size_t count;
    const int64_t *numbers = g_variant_get_fixed_array(value, &count, sizeof *numbers);
    for (size_t i = 0; i < count && field->name; i++, field++) {
        void *at = (char *)structure + field->offset;
        const int64_t number = CLAMP(numbers[i], field->least, field->most);
        if (field->size_bytes == sizeof(int64_t))
            *(int64_t *)at = number;
        else
            *(uint32_t *)at = (uint32_t)number;
    }
}

GVariant *drt_encode_status(const DrtRecorderStatus *status)
{
    return encode_fields(status_fields, status);
}

DrtRecorderStatus drt_decode_status(GVariant *value)
{
    DrtRecorderStatus status = {0};
    decode_fields(status_fields, value, &status);
    return status;
}

GVariant *drt_encode_options(const DrtRecorderOptions *options)
{
    return encode_fields(option_fields, options);
}

DrtRecorderOptions drt_decode_options(GVariant *value)
{
    DrtRecorderOptions options = {0};
    decode_fields(option_fields, value, &options);
    return options;
}
