#include "tests/backends/vulkan/script.h"

#define MAX_DEVICES 8
#define MAX_QUEUES 16

typedef struct {
    Script *script;
    ScriptSubmit *submit;
    const char *labels[MAX_DEVICES][MAX_QUEUES]; /* a label may outlast a submit */
    const char *bound[DRT_KIND_COUNT];
    guint buffer_depth;
    guint repeatable_depth; /* of the outermost simultaneous-use secondary, or 0 */
    bool in_render_pass;
} Parser;

int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static DrtKind parse_kind(const char *word)
{
    DrtKind kind = 0;
    while (!g_str_equal(drt_kind_name(kind), word))
        g_assert_cmpint(++kind, <, DRT_KIND_COUNT);
    return kind;
}

static guint parse_index(const char *word, guint limit)
{
    guint64 index = g_ascii_strtoull(word, NULL, 10);
    g_assert_cmpuint(index, <, limit);
    return index;
}

static void clear_command(gpointer data)
{
    ScriptCommand *command = data;
    g_ptr_array_unref(command->arguments);
    g_ptr_array_unref(command->mentions);
}

static void free_submit(gpointer data)
{
    ScriptSubmit *submit = data;
    g_array_unref(submit->commands);
    g_free(submit);
}

static const char **get_labels(Parser *parser)
{
    const char **labels = &parser->labels[parser->submit->device][parser->submit->queue];
    if (!*labels)
        *labels = g_intern_static_string("");
    return labels;
}

static ScriptCommand *get_last_command(const Parser *parser)
{
    GArray *commands = parser->submit->commands;
    return &g_array_index(commands, ScriptCommand, commands->len - 1);
}

static void read_submit(Parser *parser, char **fields)
{
    ScriptSubmit *submit = parser->submit = g_new(ScriptSubmit, 1);
    *submit = (ScriptSubmit){
        .device = parse_index(fields[0], MAX_DEVICES),
        .queue = parse_index(fields[1], MAX_QUEUES),
        .call = parser->script->calls,
        .is_timed = g_str_equal(fields[2], "timed"),
        .heavy = -1,
        .commands = g_array_new(FALSE, FALSE, sizeof(ScriptCommand)),
    };
    g_array_set_clear_func(submit->commands, clear_command);
    g_ptr_array_add(parser->script->submits, submit);
}

static void read_buffer(Parser *parser, char **fields)
{
    parser->submit->buffers++;
    if (++parser->buffer_depth > 1 && !parser->repeatable_depth &&
        g_str_equal(fields[0], "simultaneous"))
        parser->repeatable_depth = parser->buffer_depth;
}

static void read_end_buffer(Parser *parser, char **fields)
{
    if (parser->buffer_depth-- == parser->repeatable_depth)
        parser->repeatable_depth = 0;
}

static void read_label(Parser *parser, char **fields)
{
    g_autofree char *path = g_strconcat(*get_labels(parser), "/", fields[0], NULL);
    *get_labels(parser) = g_intern_string(path);
}

static void read_end_label(Parser *parser, char **fields)
{
    const char *path = *get_labels(parser);
    const char *last = strrchr(path, '/');
    g_autofree char *outer = g_strndup(path, last ? last - path : 0);
    *get_labels(parser) = g_intern_string(outer);
}

static void read_pass(Parser *parser, char **fields)
{
    parser->submit->render_passes++;
    parser->in_render_pass = true;
}

static void read_end_pass(Parser *parser, char **fields)
{
    parser->in_render_pass = false;
}

static void read_bind(Parser *parser, char **fields)
{
    const char *name = parser->bound[parse_kind(fields[0])] = g_intern_string(fields[1]);
    g_hash_table_add(parser->script->pipelines, (char *)name);
}

static void read_command(Parser *parser, char **fields)
{
    DrtKind kind = parse_kind(fields[0]);
    ScriptCommand command = {
        {kind, g_intern_string(fields[1]), parser->bound[kind] ? parser->bound[kind] : "",
         *get_labels(parser), parser->buffer_depth, parser->in_render_pass},
        parser->repeatable_depth > 0,
        g_ptr_array_new_with_free_func(g_free),
        g_ptr_array_new_with_free_func(g_free),
    };
    g_array_append_val(parser->submit->commands, command);
    parser->script->counts[kind]++;
}

static void read_argument(Parser *parser, char **fields)
{
    g_ptr_array_add(get_last_command(parser)->arguments, g_strdup(fields[0]));
    g_ptr_array_add(get_last_command(parser)->arguments, g_strdup(fields[1]));
}

static void read_mentions(Parser *parser, char **fields)
{
    g_ptr_array_add(get_last_command(parser)->mentions, g_strdup(fields[0]));
}

static void read_heavy(Parser *parser, char **fields)
{
    guint count = parser->submit->commands->len;
    parser->submit->heavy = fields[0] ? parse_index(fields[0], count) : count - 1;
}

static void read_link(Parser *parser, char **fields)
{
    g_ptr_array_add(parser->script->links, g_strjoinv(">", fields));
}

static void read_call(Parser *parser, char **fields)
{
    parser->script->calls++;
}

static void read_fact(Parser *parser, char **fields)
{
    g_string_append_printf(parser->script->facts, "%s: %s\n", fields[0], fields[1]);
}

static void read_value(Parser *parser, char **fields)
{
    GArray *values = g_hash_table_lookup(parser->script->values, fields[0]);
    if (!values) {
        values = g_array_new(FALSE, FALSE, sizeof(gint64));
        g_hash_table_insert(parser->script->values, g_strdup(fields[0]), values);
    }
    gint64 value = g_ascii_strtoll(fields[1], NULL, 10);
    g_array_append_val(values, value);
}

static const struct {
    const char *word;
    void (*read)(Parser *parser, char **fields);
} readers[] = {
    {"command", read_command},   {"argument", read_argument},   {"mentions", read_mentions},
    {"submit", read_submit},     {"buffer", read_buffer},       {"end-buffer", read_end_buffer},
    {"label", read_label},       {"end-label", read_end_label}, {"pass", read_pass},
    {"end-pass", read_end_pass}, {"bind", read_bind},           {"heavy", read_heavy},
    {"link", read_link},         {"call", read_call},           {"fact", read_fact},
    {"value", read_value},
};

static int compare_submits(gconstpointer a, gconstpointer b)
{
    const ScriptSubmit *first = *(ScriptSubmit *const *)a;
    const ScriptSubmit *second = *(ScriptSubmit *const *)b;
    return (int)(first->device * MAX_QUEUES + first->queue) -
           (int)(second->device * MAX_QUEUES + second->queue);
}

Script *script_parse(const char *text)
{
    Script *script = g_new0(Script, 1);
    script->submits = g_ptr_array_new_with_free_func(free_submit);
    script->pipelines = g_hash_table_new(g_str_hash, g_str_equal);
    script->facts = g_string_new(NULL);
    script->links = g_ptr_array_new_with_free_func(g_free);
    script->values =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);

    /* Other lines are the validation layer's, or a gate's. */
    Parser parser = {script};
    const char *last = text + strlen(text);
    for (const char *end; (end = memchr(text, '\n', last - text)); text = end + 1) {
        g_autofree char *line = g_strndup(text, end - text);
        g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
        for (size_t i = 0; fields[0] && i < G_N_ELEMENTS(readers); i++) {
            if (g_str_equal(fields[0], readers[i].word))
                readers[i].read(&parser, fields + 1);
        }
    }

    g_ptr_array_sort(script->submits, compare_submits);
    g_ptr_array_sort(script->links, compare_strings);
    ScriptSubmit **submits = (ScriptSubmit **)script->submits->pdata;
    for (guint i = 0; i < script->submits->len; i++)
        script->devices += i == 0 || submits[i]->device != submits[i - 1]->device;
    return script;
}

void script_free(Script *script)
{
    g_ptr_array_unref(script->submits);
    g_hash_table_unref(script->pipelines);
    g_string_free(script->facts, TRUE);
    g_ptr_array_unref(script->links);
    g_hash_table_unref(script->values);
    g_free(script);
}

const GArray *script_get_values(const Script *script, const char *name)
{
    const GArray *values = g_hash_table_lookup(script->values, name);
    if (!values)
        g_error("The workload printed no value \"%s\"", name);
    return values;
}

gint64 script_get_value(const Script *script, const char *name)
{
    return g_array_index(script_get_values(script, name), gint64, 0);
}
