#include "config.h"

#include "backends/intel/oa-xml.h"

#include <glib/gi18n-lib.h>

#define MAX_DEPTH 32

typedef struct {
    DrtOaMetrics *metrics;
    gboolean has_root;
    const char **names; /* the attributes of the element being read */
    const char **values;
    GError *error;
} Parser;

G_GNUC_PRINTF(2, 3) static void fail(Parser *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!self->error)
        self->error =
            g_error_new_valist(G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, format, arguments);
    va_end(arguments);
}

static const char *find_attribute(const Parser *self, const char *name)
{
    for (size_t i = 0; self->names[i]; i++) {
        if (g_str_equal(self->names[i], name))
            return self->values[i];
    }
    return "";
}

static const char *keep(Parser *self, const char *name, gboolean is_required)
{
    const char *value = find_attribute(self, name);
    if (is_required && !*value)
        fail(self, _("“%s” is missing"), name);
    if (strlen(value) > DRT_OA_MAX_TEXT_BYTES)
        fail(self, _("“%s” is longer than %d bytes"), name, DRT_OA_MAX_TEXT_BYTES);
    char *copy = g_string_chunk_insert(self->metrics->pool, self->error ? "" : value);
    for (char *at = copy; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return copy;
}

static void append(Parser *self, GArray *array, const void *item, guint limit, const char *element)
{
    g_array_append_vals(array, item, 1);
    if (array->len > limit)
        fail(self, _("there are more than %u of <%s>"), limit, element);
}

static void clear_config(gpointer data)
{
    g_array_unref(((DrtOaConfig *)data)->registers);
}

static void clear_set(gpointer data)
{
    g_array_unref(((DrtOaSet *)data)->counters);
    g_array_unref(((DrtOaSet *)data)->configs);
}

static const DrtOaSet *get_last_set(const Parser *self)
{
    return drt_oa_metrics_get(self->metrics, self->metrics->sets->len - 1);
}

static void read_set(Parser *self)
{
    const DrtOaSet set = {
        keep(self, "symbol_name", TRUE),
        keep(self, "underscore_name", TRUE),
        keep(self, "chipset", TRUE),
        keep(self, "hw_config_guid", TRUE),
        keep(self, "oa_format", FALSE),
        g_array_new(FALSE, FALSE, sizeof(DrtOaCounter)),
        g_array_new(FALSE, FALSE, sizeof(DrtOaConfig)),
    };
    g_array_set_clear_func(set.configs, clear_config);
    append(self, self->metrics->sets, &set, DRT_OA_MAX_SETS, "set");
    if (!g_uuid_string_is_valid(set.guid))
        fail(self, _("“hw_config_guid” is no UUID"));
    if (!g_str_equal(set.chipset, drt_oa_metrics_get(self->metrics, 0)->chipset))
        fail(self, _("the sets are for different chips"));
}

static void read_counter(Parser *self)
{
    const DrtOaCounter counter = {
        keep(self, "symbol_name", TRUE), keep(self, "underscore_name", TRUE),
        keep(self, "name", TRUE),        keep(self, "description", FALSE),
        keep(self, "units", FALSE),      keep(self, "data_type", TRUE),
        keep(self, "equation", TRUE),    keep(self, "availability", FALSE),
    };
    append(self, get_last_set(self)->counters, &counter, DRT_OA_MAX_SET_COUNTERS, "counter");
}

static void read_config(Parser *self)
{
    static const char *const kinds[DRT_OA_REGISTER_KINDS] = {"NOA", "OA", "FLEX"};
    DrtOaConfig config = {DRT_OA_MUX, keep(self, "availability", FALSE),
                          g_array_new(FALSE, FALSE, sizeof(DrtOaRegister))};
    while (config.kind < DRT_OA_REGISTER_KINDS &&
           !g_str_equal(kinds[config.kind], find_attribute(self, "type")))
        config.kind++;
    if (config.kind == DRT_OA_REGISTER_KINDS)
        fail(self, _("“type” is none of NOA, OA and FLEX"));
    append(self, get_last_set(self)->configs, &config, DRT_OA_MAX_SET_CONFIGS, "register_config");
}

static uint32_t read_hexadecimal(Parser *self, const char *name)
{
    const char *text = find_attribute(self, name);
    guint64 value = 0;
    if (g_ascii_strncasecmp(text, "0x", 2) != 0 ||
        !g_ascii_string_to_unsigned(text + 2, 16, 0, UINT32_MAX, &value, NULL))
        fail(self, _("“%s” is no hexadecimal number of 32 bits"), name);
    return value;
}

static void read_register(Parser *self)
{
    const GArray *configs = get_last_set(self)->configs;
    const DrtOaRegister entry = {read_hexadecimal(self, "address"),
                                 read_hexadecimal(self, "value")};
    append(self, g_array_index(configs, DrtOaConfig, configs->len - 1).registers, &entry,
           DRT_OA_MAX_REGISTERS, "register");
}

static const struct {
    const char *name;
    const char *parent;
    void (*read)(Parser *self);
} elements[] = {
    {"set", "metrics", read_set},
    {"counter", "set", read_counter},
    {"register_config", "set", read_config},
    {"register", "register_config", read_register},
};

static void start_element(GMarkupParseContext *context, const char *name, const char **names,
                          const char **values, gpointer data, GError **error)
{
    Parser *self = data;
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    self->names = names;
    self->values = values;
    self->has_root |= !parent && g_str_equal(name, "metrics");
    if (!self->has_root)
        fail(self, "<%s>", name);
    else if (g_slist_length((GSList *)parent) >= MAX_DEPTH)
        fail(self, _("elements are nested more than %u deep"), MAX_DEPTH);
    for (size_t i = 0; !self->error && i < G_N_ELEMENTS(elements); i++) {
        if (!g_str_equal(name, elements[i].name))
            continue;
        if (parent && g_str_equal(parent->data, elements[i].parent))
            elements[i].read(self);
        else
            fail(self, _("<%s> is outside a <%s>"), name, elements[i].parent);
    }
    if (self->error)
        g_propagate_error(error, g_steal_pointer(&self->error));
}

/* An editor may have put a byte order mark in front, or saved it as UTF-16. */
static GBytes *decode(const char *bytes, size_t size_bytes)
{
    const char *end = bytes + size_bytes;
    if (size_bytes >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        bytes += 3;
    const gboolean is_wide = end - bytes >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 ||
                                                  memcmp(bytes, "\xfe\xff", 2) == 0);
    gsize length = 0;
    char *text =
        is_wide ? g_convert(bytes, end - bytes, "UTF-8", "UTF-16", NULL, &length, NULL) : NULL;
    return text ? g_bytes_new_take(text, length) : g_bytes_new_static(bytes, end - bytes);
}

DrtOaMetrics *drt_oa_metrics_parse(const char *bytes, size_t size_bytes, GError **error)
{
    g_autoptr(DrtOaMetrics) metrics = g_new(DrtOaMetrics, 1);
    *metrics =
        (DrtOaMetrics){g_array_new(FALSE, FALSE, sizeof(DrtOaSet)), g_string_chunk_new(64u << 10)};
    g_array_set_clear_func(metrics->sets, clear_set);

    static const GMarkupParser handlers = {start_element};
    Parser parser = {metrics};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&handlers, G_MARKUP_PREFIX_ERROR_POSITION, &parser, NULL);
    g_autoptr(GBytes) content = decode(size_bytes ? bytes : "", size_bytes);
    const char *text = g_bytes_get_data(content, &size_bytes);
    g_autoptr(GError) cause = NULL;
    if (g_markup_parse_context_parse(context, text ? text : "", (gssize)size_bytes, &cause) &&
        g_markup_parse_context_end_parse(context, &cause) && metrics->sets->len > 0)
        return g_steal_pointer(&metrics);

    if (cause && parser.has_root)
        g_set_error(error, G_MARKUP_ERROR, G_MARKUP_ERROR_PARSE,
                    _("it is damaged or cut short (%s). Download it again."), cause->message);
    else
        g_set_error(error, G_MARKUP_ERROR, G_MARKUP_ERROR_PARSE,
                    _("it holds no metric sets. Download the raw file oa-….xml, not the web page "
                      "that shows it."));
    return NULL;
}

void drt_oa_metrics_free(DrtOaMetrics *self)
{
    g_array_unref(self->sets);
    g_string_chunk_free(self->pool);
    g_free(self);
}
