#include "config.h"

#include "ui/resource-rows.h"

#include "engine/analysis/units.h"

#include <glib/gi18n.h>
#include <math.h>

const DrtTableColumn drt_resource_columns[DRT_RESOURCE_COLUMNS] = {
    [DRT_RESOURCE_COLUMN_NAME] = {N_("Name"), 180, DRT_CELLS_SWATCH | DRT_CELLS_EXPAND},
    [DRT_RESOURCE_COLUMN_SIZE] = {N_("Size"), 90, DRT_CELLS_NUMBER},
    [DRT_RESOURCE_COLUMN_KIND] = {N_("Kind"), 124, DRT_CELLS_DIM},
    [DRT_RESOURCE_COLUMN_ABOUT] = {N_("Description"), 260, DRT_CELLS_EXPAND},
    [DRT_RESOURCE_COLUMN_PLACE] = {N_("Lies In"), 120, DRT_CELLS_DIM},
    [DRT_RESOURCE_COLUMN_CREATED] = {N_("Created"), 100, DRT_CELLS_NUMBER},
    [DRT_RESOURCE_COLUMN_DESTROYED] = {N_("Destroyed"), 100, DRT_CELLS_NUMBER},
    [DRT_RESOURCE_COLUMN_LIFETIME] = {N_("Lifetime"), 84, DRT_CELLS_NUMBER | DRT_CELLS_DIM},
};

static const uint32_t hues[DRT_RESOURCE_KINDS] = {
    [DRT_RESOURCE_ALLOCATION] = 0, [DRT_RESOURCE_BUFFER] = 2,          [DRT_RESOURCE_IMAGE] = 5,
    [DRT_RESOURCE_STRUCTURE] = 8,  [DRT_RESOURCE_SWAPCHAIN_IMAGE] = 5,
};

static int64_t get_lifetime_ns(const DrtResource *resource)
{
    return resource->destroyed_ns == DRT_UNMEASURED || resource->created_ns == DRT_UNMEASURED
               ? DRT_UNMEASURED
               : MAX(resource->destroyed_ns - resource->created_ns, 0);
}

static void fill_moment(DrtTableCell *cell, const DrtResources *all, int64_t time_ns,
                        uint32_t frame)
{
    cell->number = (double)time_ns;
    if (frame == DRT_NO_FRAME)
        g_string_assign(cell->text, _("Earlier"));
    else if (frame > all->last_frame)
        g_string_assign(cell->text, _("At the end"));
    else
        g_string_printf(cell->text, _("Frame %u"), frame);
}

static void fill_place(DrtTableCell *cell, const DrtResource *resource)
{
    if (resource->parent)
        g_string_assign(cell->text, resource->parent_title);
    else if (resource->heap != DRT_UNMEASURED)
        g_string_printf(cell->text, _("Heap %u"), (unsigned)resource->heap);
}

static void fill_size(DrtTableCell *cell, const DrtResources *all, const DrtResource *resource)
{
    drt_table_cell_set_size(cell, resource->size_bytes);
    if (all->set != DRT_RESOURCES_CHANGED || isnan(cell->number))
        return;
    g_string_prepend(cell->text, resource->is_gone ? "−" : "+");
    cell->number *= resource->is_gone ? -1 : 1;
}

void drt_resource_fill_cell(const DrtResources *all, guint row, guint column, DrtTableCell *cell)
{
    const DrtResource *resource = &all->listed[row];
    g_autofree char *about = NULL;
    switch (column) {
    case DRT_RESOURCE_COLUMN_NAME:
        g_string_assign(cell->text, resource->title);
        cell->number = 1;
        cell->hue = hues[resource->kind];
        break;
    case DRT_RESOURCE_COLUMN_SIZE:
        fill_size(cell, all, resource);
        break;
    case DRT_RESOURCE_COLUMN_KIND:
        g_string_assign(cell->text, drt_resource_kind_get_label(resource->kind));
        break;
    case DRT_RESOURCE_COLUMN_ABOUT:
        about = drt_resource_dup_description(resource);
        g_string_assign(cell->text, *about ? about : resource->usage);
        break;
    case DRT_RESOURCE_COLUMN_PLACE:
        fill_place(cell, resource);
        break;
    case DRT_RESOURCE_COLUMN_CREATED:
        fill_moment(cell, all, resource->created_ns, resource->created_frame);
        break;
    case DRT_RESOURCE_COLUMN_DESTROYED:
        cell->warns = resource->destroyed_ns == DRT_UNMEASURED && all->fate == DRT_FATE_NEVER_FREED;
        if (resource->destroyed_ns == DRT_UNMEASURED)
            g_string_assign(cell->text, drt_fate_get_label(all->fate));
        else
            fill_moment(cell, all, resource->destroyed_ns, resource->destroyed_frame);
        break;
    default:
        drt_table_cell_set_duration(cell, get_lifetime_ns(resource));
    }
}

static void add_cell(DrtFactList *facts, const DrtResources *all, guint row, guint column,
                     const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    drt_resource_fill_cell(all, row, column, &(DrtTableCell){text, NAN});
    drt_fact_list_add(facts, name, text->str);
}

static void add_bytes(DrtFactList *facts, const char *name, int64_t size_bytes)
{
    g_autofree char *text =
        size_bytes < 0 ? NULL : g_format_size_full(size_bytes, G_FORMAT_SIZE_LONG_FORMAT);
    drt_fact_list_add(facts, name, text);
}

void drt_resource_describe(const DrtResources *all, guint row, DrtRowDetails *details)
{
    const DrtResource *resource = &all->listed[row];
    DrtFactList *facts = details->facts;
    details->title = g_strdup(resource->title);
    details->subtitle = drt_resource_kind_get_label(resource->kind);
    if (resource->created_frame != DRT_NO_FRAME)
        details->links[0] = _("Show Its Creation");
    if (resource->destroyed_frame != DRT_NO_FRAME)
        details->links[1] = _("Show Its Destruction");

    g_autofree char *about = drt_resource_dup_description(resource);
    add_bytes(facts, _("Size"), resource->size_bytes);
    drt_fact_list_add(facts, resource->width ? _("Image") : _("Contents"), about);
    if (resource->contents.count > 1)
        drt_fact_list_add(facts, _("Largest in it"), resource->largest_title);
    drt_fact_list_add(facts,
                      resource->kind == DRT_RESOURCE_ALLOCATION ? _("Memory type") : _("Usage"),
                      resource->usage);
    drt_fact_list_add(facts, _("Bound to"), resource->parent_title);
    add_bytes(facts, _("Offset"), resource->offset_bytes);
    if (resource->heap >= 0)
        drt_fact_list_add(facts, _("Heap"), drt_format_count(resource->heap).text);
    add_cell(facts, all, row, DRT_RESOURCE_COLUMN_CREATED, _("Created"));
    add_cell(facts, all, row, DRT_RESOURCE_COLUMN_DESTROYED, _("Destroyed"));
    add_cell(facts, all, row, DRT_RESOURCE_COLUMN_LIFETIME, _("Lifetime"));
}
