#include "config.h"

#include "ui/waves/instruction-view.h"

#include "ui/pane-sizes.h"
#include "ui/parts.h"
#include "ui/table-view.h"
#include "ui/waves/instruction-scene.h"

#include <glib/gi18n.h>

#define FIT_FACTOR 1.04

struct _DrtInstructionView {
    AdwBin parent_instance;
    GtkLabel *title;
    GtkLabel *subtitle;
    GtkStack *stack;
    GtkLabel *empty;
    DrtTableView *table;
    DrtTimelineView *timeline;

    DrtWave wave;
    DrtWaveInstructions *instructions; /* or NULL */
    DrtWaveShare shares[DRT_WAVE_SHARES];
};

G_DEFINE_FINAL_TYPE(DrtInstructionView, drt_instruction_view, ADW_TYPE_BIN)

enum {
    COLUMN_CLASS,
    COLUMN_SHARE,
    COLUMN_CYCLES,
    COLUMN_STALLED,
    COLUMN_COUNT,
};

static const DrtTableColumn columns[] = {
    [COLUMN_CLASS] = {N_("Class"), 136, DRT_CELLS_SWATCH | DRT_CELLS_EXPAND},
    [COLUMN_SHARE] = {N_("Share"), 64, DRT_CELLS_NUMBER},
    [COLUMN_CYCLES] = {N_("Cycles"), 76, DRT_CELLS_NUMBER},
    [COLUMN_STALLED] = {N_("Stalled"), 68, DRT_CELLS_NUMBER | DRT_CELLS_DIM},
    [COLUMN_COUNT] = {N_("Count"), 68, DRT_CELLS_NUMBER | DRT_CELLS_DIM},
};

static void fill(gpointer data, guint row, guint column, DrtTableCell *cell)
{
    const DrtWaveShare *share = &DRT_INSTRUCTION_VIEW(data)->shares[row];
    cell->hue = drt_instruction_class_get_hue(share->type);
    if (column == COLUMN_CLASS) {
        g_string_assign(cell->text, _(drt_instruction_classes[share->type].name));
        cell->number = 1;
    } else if (column == COLUMN_SHARE) {
        drt_table_cell_set_share(cell, share->share);
    } else if (column == COLUMN_CYCLES) {
        drt_table_cell_set_count(cell, (double)share->total.cycles);
    } else if (share->type != DRT_BETWEEN_INSTRUCTIONS) {
        drt_table_cell_set_count(cell,
                                 (double)(column == COLUMN_COUNT ? share->total.instructions
                                                                 : share->total.stall_cycles));
    }
}

static uint64_t get_key(gpointer data, guint row)
{
    return DRT_INSTRUCTION_VIEW(data)->shares[row].type;
}

/* It takes a few searches for each pixel of a lane, and reads no file. */
static void build_scene(DrtInstructionView *self)
{
    if (!self->instructions)
        return;
    const DrtAxis axis = drt_timeline_view_get_layout(self->timeline).axis;
    g_autoptr(DrtScene) scene = drt_instruction_scene_new(&self->wave, self->instructions,
                                                          (DrtWaveView){axis.range, axis.width});
    drt_timeline_view_set_scene(self->timeline, scene);
}

void drt_instruction_view_fit(DrtInstructionView *self)
{
    const DrtTimeRange life = {0, self->wave.end - self->wave.start};
    drt_timeline_view_set_bounds(self->timeline, life);
    drt_timeline_view_set_range(self->timeline, drt_time_range_zoom(life, FIT_FACTOR, 0.5));
    build_scene(self);
}

static void describe(DrtInstructionView *self, const DrtWaveTrace *trace, const DrtWave *wave)
{
    g_autofree char *place = drt_wave_dup_place(wave);
    g_autofree char *title = g_strdup_printf(_("Wave in %s"), place);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    wave->flags ? _("Seen in part, for %s from cycle %s") : _("%s from cycle %s"),
                    drt_format_cycles((double)(wave->end - wave->start), trace->clock_hz).text,
                    drt_format_count(wave->start).text);
    if (wave->instruction_count)
        g_string_append_printf(
            text, ngettext(" · %s instruction", " · %s instructions", wave->instruction_count),
            drt_format_count(wave->instruction_count).text);
    drt_label_update(self->title, title);
    drt_label_update(self->subtitle, text->str);
    drt_label_update(
        self->empty,
        trace->costs.waves
            ? _("This wave’s instructions were not traced: the GPU follows one SIMD "
                "of an engine. Choose a blue wave, in a unit that is marked “traced”.")
            : _("This trace holds no instructions. Capture it with instruction timing, "
                "and with enough work to reach the SIMD that the GPU follows."));
}

void drt_instruction_view_show(DrtInstructionView *self, const DrtWaveTrace *trace,
                               const DrtWave *wave, DrtWaveInstructions *instructions)
{
    drt_wave_instructions_ref(instructions);
    g_clear_pointer(&self->instructions, drt_wave_instructions_unref);
    self->instructions = instructions;
    self->wave = *wave;
    describe(self, trace, wave);
    drt_table_view_set_rows(self->table, drt_wave_costs_rank(&instructions->costs, self->shares));
    gtk_stack_set_visible_child_name(self->stack, wave->instruction_count ? "classes" : "empty");
    drt_instruction_view_fit(self);
}

DrtTimelineView *drt_instruction_view_get_timeline(DrtInstructionView *self)
{
    return self->timeline;
}

static gboolean on_query_tooltip(DrtInstructionView *self, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip)
{
    const DrtTimelineLayout layout = drt_timeline_view_get_layout(self->timeline);
    DrtHit hit;
    if (by_keyboard || !drt_timeline_layout_pick(&layout, x, y, &hit))
        return FALSE;
    g_autofree char *text = drt_instruction_scene_dup_tooltip(self->instructions, &hit);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void drt_instruction_view_finalize(GObject *object)
{
    g_clear_pointer(&DRT_INSTRUCTION_VIEW(object)->instructions, drt_wave_instructions_unref);
    G_OBJECT_CLASS(drt_instruction_view_parent_class)->finalize(object);
}

static void drt_instruction_view_class_init(DrtInstructionViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = drt_instruction_view_finalize;
    g_type_ensure(DRT_TYPE_TABLE_VIEW);
    g_type_ensure(DRT_TYPE_TIMELINE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/instruction-view.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, title);
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, subtitle);
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, stack);
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, empty);
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, table);
    gtk_widget_class_bind_template_child(widget_class, DrtInstructionView, timeline);
    gtk_widget_class_bind_template_callback(widget_class, build_scene);
    gtk_widget_class_bind_template_callback(widget_class, on_query_tooltip);
}

static void drt_instruction_view_init(DrtInstructionView *self)
{
    static const DrtTableSource source = {columns, G_N_ELEMENTS(columns), fill, get_key};
    gtk_widget_init_template(GTK_WIDGET(self));
    drt_remember_pane_sizes(self);
    drt_table_view_set_source(self->table, &source, self);
}
