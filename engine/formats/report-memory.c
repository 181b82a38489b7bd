/* The report's section on memory. */
#include "engine/analysis/heaps.h"
#include "engine/analysis/resources.h"
#include "engine/formats/report-parts.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    const DrtHeaps *heaps;
    DrtResources *alive;
    DrtResources *changed;
    DrtResources *left;
    int64_t start_ns; /* of the heaps' figures */
    int64_t end_ns;
} Memory;

static void memory_clear(Memory *self)
{
    g_clear_pointer(&self->alive, drt_resources_unref);
    g_clear_pointer(&self->changed, drt_resources_unref);
    g_clear_pointer(&self->left, drt_resources_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Memory, memory_clear)

/* False if the session holds nothing on memory. */
static bool load(Memory *self, const DrtReport *report, DrtSession *session, uint32_t limit)
{
    uint32_t stream = report->stream->id;
    self->heaps = report->heaps;
    if (!self->heaps || !self->heaps->count)
        return false;
    DrtResourceQuery query = {DRT_RESOURCES_ALIVE, .limit = limit};
    drt_resource_query_set_frames(&query, report->stream, report->first_frame,
                                  report->is_whole ? 0 : report->frame_count);
    self->start_ns = report->start_ns;
    self->end_ns = report->end_ns;
    self->alive = drt_resources_load(session, stream, &query, NULL);
    query.set = DRT_RESOURCES_CHANGED;
    self->changed = drt_resources_load(session, stream, &query, NULL);
    query.set = DRT_RESOURCES_LEFT;
    self->left = drt_resources_load(session, stream, &query, NULL);
    return self->alive && self->changed && self->left;
}

static DrtText format_size(int64_t size_bytes)
{
    return size_bytes == DRT_UNMEASURED ? (DrtText){""} : drt_format_size(size_bytes);
}

static void add_heap_rows(GString *out, const Memory *memory)
{
    bool lacks_budget = false;
    drt_text_add_row(out, DRT_CELLS(_("Allocated"), _("In use"), _("Budget"), _("Fullest")),
                     _("(peaks)"));
    for (uint32_t i = 0; i < memory->heaps->count; i++) {
        const DrtHeap *heap = &memory->heaps->at[i];
        DrtHeapSummary summary = drt_heap_summarise(heap, memory->start_ns, memory->end_ns);
        g_autofree char *title = drt_heap_dup_title(heap);
        lacks_budget |= !summary.has_budget && !isnan(summary.fullness);
        drt_text_add_row(out,
                         DRT_CELLS(format_size(summary.peak_allocated_bytes).text,
                                   format_size(summary.peak_usage_bytes).text,
                                   format_size(summary.least_limit_bytes).text,
                                   drt_format_share(summary.fullness).text),
                         title);
    }
    if (lacks_budget)
        drt_text_add_paragraph(out, 2, drt_heap_explain_no_budget());
}

static void add_resource_rows(GString *out, const char *title, const DrtResources *resources)
{
    g_autofree char *totals = drt_resources_dup_totals(resources);
    g_autofree char *line = g_strdup_printf("%s: %s", title, totals);
    drt_text_add_paragraph(out, 2, line);
    for (uint32_t i = 0; i < resources->listed_count; i++) {
        const DrtResource *resource = &resources->listed[i];
        const char *sign = resources->set != DRT_RESOURCES_CHANGED ? ""
                           : resource->is_gone                     ? "−"
                                                                   : "+";
        g_autofree char *size = g_strconcat(sign, format_size(resource->size_bytes).text, NULL);
        g_autofree char *about = drt_resource_dup_description(resource);
        g_autofree char *text =
            g_strdup_printf("%s (%s%s%s)", resource->title,
                            drt_resource_kind_get_label(resource->kind), *about ? "; " : "", about);
        drt_text_add_row(out, DRT_CELLS(size), text);
    }
}

void drt_memory_add_text(GString *out, const DrtReport *report, DrtSession *session)
{
    g_auto(Memory) memory = {0};
    if (!load(&memory, report, session, DRT_REPORT_LISTED / 2))
        return;
    drt_text_add_heading(out, _("Memory"));
    add_heap_rows(out, &memory);
    add_resource_rows(out, _("Alive after the last frame"), memory.alive);
    add_resource_rows(out, _("Changed over the frames"), memory.changed);
    /* What is merely still alive has been listed. */
    if (memory.left->fate != DRT_FATE_STILL_ALIVE)
        add_resource_rows(out, drt_fate_get_label(memory.left->fate), memory.left);
}

static void add_heap(JsonBuilder *json, const Memory *memory, const DrtHeap *heap)
{
    DrtHeapSummary summary = drt_heap_summarise(heap, memory->start_ns, memory->end_ns);
    json_builder_begin_object(json);
    drt_json_add_integer(json, "number", heap->number);
    drt_json_add_boolean(json, "on_device", heap->flags & DRT_HEAP_ON_DEVICE);
    drt_json_add_boolean(json, "mappable", heap->flags & DRT_HEAP_MAPPABLE);
    drt_json_add_integer(json, "size_bytes", heap->size_bytes);
    drt_json_add_integer(json, "peak_allocated_bytes", summary.peak_allocated_bytes);
    drt_json_add_integer(json, "peak_usage_bytes", summary.peak_usage_bytes);
    drt_json_add_integer(json, "least_budget_bytes",
                         summary.has_budget ? summary.least_limit_bytes : DRT_UNMEASURED);
    drt_json_add_number(json, "fullness", summary.fullness);
    drt_json_add_ms(json, "fullest_ms", summary.fullest_ns);
    json_builder_end_object(json);
}

static void add_amounts(JsonBuilder *json, const char *name, const DrtAmount *amounts)
{
    drt_json_begin_object(json, name);
    for (DrtResourceKind kind = 0; kind < DRT_RESOURCE_KINDS; kind++) {
        drt_json_begin_object(json, drt_resource_kind_name(kind));
        drt_json_add_integer(json, "count", (int64_t)amounts[kind].count);
        drt_json_add_integer(json, "bytes",
                             kind == DRT_RESOURCE_SWAPCHAIN_IMAGE
                                 ? DRT_UNMEASURED
                                 : (int64_t)amounts[kind].size_bytes);
        json_builder_end_object(json);
    }
    json_builder_end_object(json);
}

static void add_resource(JsonBuilder *json, const DrtResource *resource)
{
    json_builder_begin_object(json);
    drt_json_add_integer(json, "id", (int64_t)resource->id);
    drt_json_add_text(json, "kind", drt_resource_kind_name(resource->kind));
    drt_json_add_known_text(json, "name", resource->name);
    drt_json_add_integer(json, "bytes", resource->size_bytes);
    drt_json_add_integer(json, "heap", resource->heap);
    drt_json_add_integer(json, "bound_to",
                         resource->parent ? (int64_t)resource->parent : DRT_UNMEASURED);
    drt_json_add_integer(json, "offset_bytes", resource->offset_bytes);
    drt_json_add_text(json, "usage", resource->usage);
    drt_json_add_ms(json, "created_ms", resource->created_ns);
    drt_json_add_ms(json, "destroyed_ms", resource->destroyed_ns);
    if (resource->width) {
        drt_json_add_text(json, "format", resource->format);
        drt_json_add_integer(json, "width", resource->width);
        drt_json_add_integer(json, "height", resource->height);
        drt_json_add_nonzero(json, "depth", resource->depth);
        drt_json_add_nonzero(json, "layers", resource->layers);
        drt_json_add_integer(json, "levels", resource->levels);
        drt_json_add_integer(json, "samples", resource->samples);
    }
    json_builder_end_object(json);
}

static void add_largest(JsonBuilder *json, const char *name, const DrtResources *resources,
                        bool are_gone)
{
    drt_json_begin_object(json, name);
    if (resources->set == DRT_RESOURCES_LEFT)
        drt_json_add_text(json, "fate", drt_fate_name(resources->fate));
    add_amounts(json, "totals", are_gone ? resources->gone : resources->totals);
    drt_json_begin_array(json, "largest");
    for (uint32_t i = 0; i < resources->listed_count; i++) {
        if (resources->listed[i].is_gone == are_gone)
            add_resource(json, &resources->listed[i]);
    }
    json_builder_end_array(json);
    json_builder_end_object(json);
}

void drt_memory_add_json(JsonBuilder *json, const DrtReport *report, DrtSession *session)
{
    g_auto(Memory) memory = {0};
    if (!load(&memory, report, session, DRT_MAX_RANKED)) {
        drt_json_add_null(json, "memory");
        return;
    }
    drt_json_begin_object(json, "memory");
    drt_json_begin_array(json, "heaps");
    for (uint32_t i = 0; i < memory.heaps->count; i++)
        add_heap(json, &memory, &memory.heaps->at[i]);
    json_builder_end_array(json);
    add_largest(json, "alive", memory.alive, false);
    add_largest(json, "created", memory.changed, false);
    add_largest(json, "destroyed", memory.changed, true);
    add_largest(json, "left", memory.left, false);
    json_builder_end_object(json);
}
