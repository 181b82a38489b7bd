#include "engine/formats/trace-names.h"

#include <math.h>

#define MAX_STRINGS 100000 /* that are remembered: some programs keep making new names */
#define MAX_COMMANDS 255
#define PASS_SIGNATURE "n:width,n:height,s:attachments,n:commands,p:first pipeline"

typedef struct {
    uint8_t id;
    DrtKind kind;
    GStrv arguments; /* each "TYPE:name" */
} Command;

struct DrtTraceNames {
    DrtWriter *writer;
    GHashTable *strings;
    uint32_t string_count;
    GHashTable *pipelines;
    GHashTable *commands;
};

/* The first that is part of a command's name decides. */
static const struct {
    const char *word;
    DrtKind kind;
} command_kinds[] = {
    {"Draw", DRT_KIND_DRAW},          {"Dispatch", DRT_KIND_DISPATCH},
    {"TraceRays", DRT_KIND_RAYTRACE}, {"AccelerationStructure", DRT_KIND_BUILD},
    {"Micromap", DRT_KIND_BUILD},     {"Barrier", DRT_KIND_BARRIER},
    {"Copy", DRT_KIND_TRANSFER},      {"Clear", DRT_KIND_TRANSFER},
    {"Blit", DRT_KIND_TRANSFER},      {"Resolve", DRT_KIND_TRANSFER},
    {"Fill", DRT_KIND_TRANSFER},      {"Update", DRT_KIND_TRANSFER},
};

/* JSON has the arguments by the alphabet, and there is room for five: these come first. */
static const char *const leading_arguments[] = {
    "vertexCount", "indexCount",   "instanceCount", "firstVertex",
    "firstIndex",  "vertexOffset", "firstInstance", NULL,
};

static void command_free(void *command)
{
    g_strfreev(((Command *)command)->arguments);
    g_free(command);
}

DrtTraceNames *drt_trace_names_new(DrtWriter *writer)
{
    DrtTraceNames *self = g_new(DrtTraceNames, 1);
    *self = (DrtTraceNames){
        writer,
        .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .pipelines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, command_free),
    };
    return self;
}

void drt_trace_names_free(DrtTraceNames *self)
{
    g_hash_table_unref(self->strings);
    g_hash_table_unref(self->pipelines);
    g_hash_table_unref(self->commands);
    g_free(self);
}

static uint32_t intern(DrtTraceNames *self, const char *text)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(self->strings, text));
    if (id || !*text)
        return id;
    if (g_hash_table_size(self->strings) == MAX_STRINGS)
        g_hash_table_remove_all(self->strings);
    id = ++self->string_count;
    g_hash_table_insert(self->strings, g_strdup(text), GUINT_TO_POINTER(id));
    drt_writer_add_string(self->writer, DRT_TRACE_STREAM, id, text);
    return id;
}

/* What has no name is called by its handle, which differs in every run. */
static bool is_handle(const char *name)
{
    return g_str_has_prefix(name, "Vk") && strstr(name, " 0x");
}

static uint32_t get_pipeline(DrtTraceNames *self, const DrtTraceEvent *from)
{
    uint64_t hash = from->shader_hash ? from->shader_hash : g_str_hash(from->name);
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %s", hash, from->name);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(self->pipelines, key));
    if (id)
        return id;
    id = g_hash_table_size(self->pipelines) + 1;
    g_hash_table_insert(self->pipelines, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    drt_writer_add_pipeline(self->writer, DRT_TRACE_STREAM,
                            &(DrtPipelineMessage){hash, id, from->pipeline_kind},
                            is_handle(from->name) ? "" : from->name);
    return id;
}

static const DrtTraceArgument *find_argument(const GArray *arguments, const char *name)
{
    for (guint i = 0; i < arguments->len; i++) {
        if (g_str_equal(g_array_index(arguments, DrtTraceArgument, i).name, name))
            return &g_array_index(arguments, DrtTraceArgument, i);
    }
    return NULL;
}

static void sign(GString *signature, uint32_t *used, const DrtTraceArgument *argument)
{
    char type = DRT_ARG_UNSIGNED;
    if (isnan(argument->number))
        type = DRT_ARG_STRING;
    else if (g_str_equal(argument->name, "vertexOffset"))
        type = DRT_ARG_SIGNED;
    else if (strcasestr(argument->name, "size") || strcasestr(argument->name, "offset"))
        type = DRT_ARG_BYTES;
    uint32_t needed = type == DRT_ARG_BYTES ? 2 : 1;
    if (*used + needed > DRT_EVENT_ARGS || strchr(argument->name, ','))
        return;
    g_string_append_printf(signature, "%s%c:%s", *used ? "," : "", type, argument->name);
    *used += needed;
}

static const Command *define(DrtTraceNames *self, const char *name, DrtKind kind,
                             const char *signature)
{
    static const Command nameless = {0, DRT_KIND_OTHER};
    Command *command = g_hash_table_lookup(self->commands, name);
    if (command || g_hash_table_size(self->commands) == MAX_COMMANDS)
        return command ? command : &nameless;
    command = g_new(Command, 1);
    *command =
        (Command){g_hash_table_size(self->commands) + 1, kind, g_strsplit(signature, ",", 0)};
    g_hash_table_insert(self->commands, g_strdup(name), command);
    drt_writer_add_command(self->writer, DRT_TRACE_STREAM, command->id, name, signature);
    return command;
}

static const Command *define_command(DrtTraceNames *self, const DrtTraceEvent *from)
{
    DrtKind kind = DRT_KIND_OTHER;
    for (size_t i = 0; kind == DRT_KIND_OTHER && i < G_N_ELEMENTS(command_kinds); i++) {
        if (strstr(from->name, command_kinds[i].word))
            kind = command_kinds[i].kind;
    }
    g_autoptr(GString) signature = g_string_new(NULL);
    uint32_t used = 0;
    for (const char *const *name = leading_arguments; *name; name++) {
        const DrtTraceArgument *argument = find_argument(from->arguments, *name);
        if (argument)
            sign(signature, &used, argument);
    }
    for (guint i = 0; kind != DRT_KIND_BARRIER && i < from->arguments->len; i++) {
        const DrtTraceArgument *argument = &g_array_index(from->arguments, DrtTraceArgument, i);
        if (!g_strv_contains(leading_arguments, argument->name))
            sign(signature, &used, argument);
    }
    return define(self, from->name, kind, signature->str);
}

static void convert_command(DrtTraceNames *self, const DrtTraceEvent *from, DrtEvent *event)
{
    const Command *command = g_hash_table_lookup(self->commands, from->name);
    if (!command)
        command = define_command(self, from);
    if (!drt_kind_is_command(command->kind))
        return;
    event->command = command->id;
    event->kind = command->kind;
    uint32_t *to = event->args;
    for (GStrv part = command->arguments; part && *part; part++) {
        const DrtTraceArgument *argument = find_argument(from->arguments, *part + 2);
        /* Taken from the text, since a double would round VK_WHOLE_SIZE. */
        uint64_t value = argument ? g_ascii_strtoull(argument->text, NULL, 10) : 0;
        *to++ =
            **part == DRT_ARG_STRING && argument ? intern(self, argument->text) : (uint32_t)value;
        if (**part == DRT_ARG_BYTES)
            *to++ = value >> 32;
    }
}

static void convert_pass(DrtTraceNames *self, const char *name, DrtEvent *event)
{
    static const char *const unnamed[][2] = {
        {"Compute Pass", "Compute pass"},
        {"Ray Tracing Pass", "Compute pass"},
        {"Copy Pass", "Copy pass"},
        {"Graphics Pass", "Render pass"},
        {"Dynamic Graphics Pass", "Render pass"},
    };
    size_t i = 0;
    while (i < G_N_ELEMENTS(unnamed) && !g_str_equal(name, unnamed[i][0]))
        i++;
    bool is_named = i == G_N_ELEMENTS(unnamed);
    event->command =
        define(self, is_named ? "Render pass" : unnamed[i][1], DRT_KIND_PASS, PASS_SIGNATURE)->id;
    event->name = is_named && !is_handle(name) ? intern(self, name) : 0;
}

DrtEvent drt_trace_names_convert(DrtTraceNames *self, const DrtTraceEvent *from, DrtKind kind)
{
    static const char *const commands[] = {
        [DRT_KIND_SUBMIT] = "Submit",
        [DRT_KIND_COMMAND_BUFFER] = "Command buffer",
        [DRT_KIND_LABEL] = "Label",
        [DRT_KIND_PIPELINE] = "Pipeline",
    };
    DrtEvent event = {from->time_ns, DRT_UNMEASURED, .kind = kind};
    if (kind == DRT_KIND_PASS)
        convert_pass(self, from->name, &event);
    else if (kind > DRT_KIND_PIPELINE)
        convert_command(self, from, &event);
    else
        event.command = define(self, commands[kind], kind, "")->id;

    if (kind == DRT_KIND_PIPELINE)
        event.pipeline = get_pipeline(self, from);
    else if (kind == DRT_KIND_LABEL || (kind == DRT_KIND_COMMAND_BUFFER && !is_handle(from->name)))
        event.name = intern(self, from->name);
    return event;
}
