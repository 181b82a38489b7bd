/* The words of tree.h. */
#include "engine/analysis/tree.h"

#include "engine/analysis/units.h"
#include "engine/session/arguments.h"
#include "engine/wire/each.h"

#include <glib/gi18n.h>
#include <math.h>

char *drt_tree_dup_title(const DrtTree *self, uint32_t node)
{
    const DrtNode *from = &self->nodes[node];
    return drt_kind_is_command(from->event.kind)
               ? g_strdup_printf("%s #%u", from->name, self->numbers[node])
               : g_strdup(from->name);
}

static char *format_number(const DrtArgument *argument)
{
    switch (argument->type) {
    case DRT_ARG_SIGNED:
        return g_strdup_printf("%d", (int32_t)argument->value);
    case DRT_ARG_HEX:
        return g_strdup_printf("0x%x", (uint32_t)argument->value);
    case DRT_ARG_BYTES:
        /* APIs spell "to the end of the buffer" as the largest size. */
        return argument->value == UINT64_MAX
                   ? g_strdup(_("Whole size"))
                   : g_format_size_full(argument->value, G_FORMAT_SIZE_LONG_FORMAT);
    default:
        return g_strdup_printf("%u", (uint32_t)argument->value);
    }
}

GStrv drt_tree_dup_arguments(const DrtTree *self, uint32_t node)
{
    return drt_event_dup_arguments(self->names, &self->nodes[node].event);
}

GStrv drt_event_dup_arguments(DrtNames *names, const DrtEvent *event)
{
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count = drt_arguments_decode(drt_names_get_command(names, event->command)->signature,
                                          event, arguments);
    bool has_no_size = event->kind == DRT_KIND_PASS && !event->args[DRT_PASS_WIDTH];

    GPtrArray *texts = g_ptr_array_new();
    for (uint32_t i = has_no_size ? DRT_PASS_HEIGHT + 1 : 0; i < count; i++) {
        const char *text = drt_argument_look_up(names, &arguments[i]);
        if (arguments[i].type == DRT_ARG_EARLIER ||
            (text ? !*text : arguments[i].type == DRT_ARG_TALLY && !arguments[i].value))
            continue;
        g_ptr_array_add(texts, g_strndup(arguments[i].name, arguments[i].name_length));
        g_ptr_array_add(texts, text ? g_strdup(text) : format_number(&arguments[i]));
    }
    g_ptr_array_add(texts, NULL);
    return (GStrv)g_ptr_array_free(texts, FALSE);
}

static const char *get_signature(const DrtTree *self, const DrtEvent *event)
{
    return drt_names_get_command(self->names, event->command)->signature;
}

GStrv drt_tree_dup_timing(const DrtTree *self, uint32_t node)
{
    g_autoptr(GStrvBuilder) facts = g_strv_builder_new();
    const DrtNode *own = &self->nodes[node];
    if (own->event.start_ns == DRT_UNMEASURED)
        return g_strv_builder_end(facts);

    /* What holds a transfer and lasts just as long has its bandwidth too. */
    const DrtEvent *last = &self->nodes[own->end - 1].event;
    double bytes_per_s =
        drt_event_get_bandwidth(get_signature(self, last), last, (double)last->duration_ns);
    if (!isnan(bytes_per_s) && last->duration_ns == own->event.duration_ns)
        g_strv_builder_add_many(facts, _("Bandwidth"),
                                drt_format_counter(bytes_per_s, DRT_UNIT_BYTES_PER_SECOND).text,
                                NULL);

    const DrtNode *root = own;
    while (root->parent != DRT_NO_NODE)
        root = &self->nodes[root->parent];
    DrtArgument arguments[DRT_EVENT_ARGS];
    uint32_t count =
        drt_arguments_decode(get_signature(self, &root->event), &root->event, arguments);
    DRT_FOR_EACH (const DrtArgument, moment, arguments, count) {
        if (moment->type != DRT_ARG_EARLIER || !moment->value || moment->value > INT64_MAX ||
            root->event.start_ns != own->event.start_ns)
            continue;
        g_autofree char *name = g_strndup(moment->name, moment->name_length);
        g_autofree char *text =
            g_strdup_printf(_("%s earlier"), drt_format_duration((int64_t)moment->value).text);
        g_strv_builder_add_many(facts, name, text, NULL);
    }
    return g_strv_builder_end(facts);
}

const char *drt_kind_get_label(DrtKind kind)
{
    static const char *const labels[DRT_KIND_COUNT] = {
        [DRT_KIND_SUBMIT] = N_("Submit"),
        [DRT_KIND_COMMAND_BUFFER] = N_("Command buffer"),
        [DRT_KIND_LABEL] = N_("Label"),
        [DRT_KIND_PASS] = N_("Pass"),
        [DRT_KIND_PIPELINE] = N_("Pipeline"),
        [DRT_KIND_DRAW] = N_("Draw"),
        [DRT_KIND_DISPATCH] = N_("Dispatch"),
        [DRT_KIND_RAYTRACE] = N_("Ray tracing"),
        [DRT_KIND_BUILD] = N_("Structure build"),
        [DRT_KIND_TRANSFER] = N_("Transfer"),
        [DRT_KIND_BARRIER] = N_("Barrier"),
        [DRT_KIND_OTHER] = N_("Other command"),
        [DRT_KIND_CPU_RECORD] = N_("Recording"),
        [DRT_KIND_CPU_SUBMIT] = N_("Submitting"),
        [DRT_KIND_CPU_ACQUIRE] = N_("Acquiring"),
        [DRT_KIND_CPU_PRESENT] = N_("Presenting"),
        [DRT_KIND_CPU_WAIT] = N_("Waiting"),
        [DRT_KIND_CPU_COMPILE] = N_("Compiling"),
        [DRT_KIND_CPU_ALLOCATE] = N_("Allocating"),
    };
    return _(labels[kind]);
}
