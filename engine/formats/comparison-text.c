/* The terminal's text and Markdown have the same parts, and differ in how each is set. */
#include "config.h"

#include "engine/formats/comparison.h"

#include "engine/analysis/compare/outline.h"
#include "engine/analysis/compare/words.h"
#include "engine/analysis/units.h"
#include "engine/formats/plain-text.h"

#include <math.h>

#define LISTED 20 /* under each heading */
#define INTERVAL_COLUMNS 22
#define FINDING_COLUMNS 14
#define SIDE_COLUMNS 10

enum {
    CELL_BASELINE,
    CELL_CANDIDATE,
    CELL_DIFFERENCE,
    CELL_SHARE,
    CELL_INTERVAL,
    CELL_FINDING,
    CELLS
};

typedef struct {
    void (*add_headline)(GString *out, const char *text);
    void (*add_heading)(GString *out, const char *text);
    void (*add_paragraph)(GString *out, const char *text);
    void (*add_item)(GString *out, const char *label, const char *text);
    /* The titles of a table are its row of depth 0. */
    void (*add_row)(GString *out, const char *const *cells, const char *name, uint32_t depth,
                    bool stands_out);
    bool draws;
} Style;

static void add_plain_headline(GString *out, const char *text)
{
    drt_append_line(out, "%s", text);
}

static void add_plain_paragraph(GString *out, const char *text)
{
    drt_text_add_paragraph(out, 2, text);
}

static void add_plain_item(GString *out, const char *label, const char *text)
{
    drt_append_line(out, "  %s: %s", label, text);
}

static void add_plain_row(GString *out, const char *const *cells, const char *name, uint32_t depth,
                          bool stands_out)
{
    const char *interval = cells[CELL_INTERVAL];
    const char *finding = cells[CELL_FINDING];
    g_autofree char *rest =
        g_strdup_printf("%*s  %-*s %*s%s", drt_text_get_width(interval, INTERVAL_COLUMNS), interval,
                        drt_text_get_width(finding, FINDING_COLUMNS), finding, depth > 1 ? 2 : 0,
                        "", depth ? name : "");
    drt_text_add_row(out, DRT_CELLS(cells[0], cells[1], cells[2], cells[3]), rest);
}

/* A backslash makes any punctuation literal, but forges find mentions, references and addresses in
 * the text that results. They leave code alone, so such text is set as code. */
static void append_markdown(GString *out, const char *text)
{
    g_autofree char *safe = drt_escape_controls(text);
    if (!strpbrk(safe, "@#$") && !strstr(safe, "://") && !strstr(safe, "www.")) {
        for (const char *at = safe; *at; at++) {
            if (strchr("\\`*_[]<>|~&!", *at) || (*at == ':' && at[1] != ' '))
                g_string_append_c(out, '\\');
            g_string_append_c(out, *at);
        }
        return;
    }
    g_autoptr(GString) fence = g_string_new("`");
    while (strstr(safe, fence->str))
        g_string_append_c(fence, '`');
    /* Parsers disagree on a bar in code in a table, after backslashes. */
    g_autoptr(GString) code = g_string_new(safe);
    g_string_replace(code, "|", "¦", 0);
    g_string_append_printf(out, "%s %s %s", fence->str, code->str, fence->str);
}

static void add_marked(GString *out, const char *before, const char *text, const char *after)
{
    append_markdown(g_string_append(out, before), text);
    g_string_append(out, after);
}

static void add_marked_headline(GString *out, const char *text)
{
    add_marked(out, "### ", text, "\n");
}

static void add_marked_heading(GString *out, const char *text)
{
    add_marked(out, "\n#### ", text, "\n\n");
}

static void add_marked_paragraph(GString *out, const char *text)
{
    add_marked(out, g_str_has_suffix(out->str, "\n\n") ? "" : "\n", text, "\n");
}

static void add_marked_item(GString *out, const char *label, const char *text)
{
    add_marked(out, "- **", label, "**: ");
    add_marked(out, "", text, "\n");
}

static void add_marked_row(GString *out, const char *const *cells, const char *name, uint32_t depth,
                           bool stands_out)
{
    add_marked(out, depth > 1 ? "| ↳ " : "| ", name, " |");
    for (int i = 0; i < CELLS; i++) {
        const bool is_bold = stands_out && i == CELL_FINDING;
        add_marked(out, is_bold ? " **" : " ", cells[i], is_bold ? "** |" : " |");
    }
    g_string_append(out, depth ? "\n" : "\n|---|--:|--:|--:|--:|--:|---|\n");
}

static void add_change(GString *out, const Style *style, const DrtOutlineNode *node)
{
    const DrtChange *change = node->change;
    const DrtText texts[] = {
        drt_change_format_value(change, change->values[DRT_BASELINE]),
        drt_change_format_value(change, change->values[DRT_CANDIDATE]),
        drt_change_format_difference(change),
        drt_change_format_share(change),
        drt_change_format_interval(change),
    };
    const char *cells[CELLS] = {[CELL_FINDING] = drt_change_get_finding(change)};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cells[i] = texts[i].text;
    g_autofree char *name =
        change->kind == DRT_CHANGE_COUNTER
            ? g_strdup_printf("%s (%s)", drt_change_get_title(change), change->id)
            : g_strdup(drt_change_get_title(change));
    style->add_row(out, cells, name, node->depth, change->is_significant);
}

static void add_tables(GString *out, const Style *style, const DrtComparison *comparison,
                       bool lists_all)
{
    const char *const titles[CELLS] = {_("Baseline"), _("Candidate"), _("Change"),
                                       "%",           _("Interval"),  _("Finding")};
    g_autoptr(GArray) nodes = drt_outline_new(comparison, !lists_all, "");
    uint32_t rest = comparison->change_count;
    for (guint i = 0; i < nodes->len;) {
        const DrtOutlineNode *heading = &g_array_index(nodes, DrtOutlineNode, i);
        const uint32_t count = lists_all ? heading->descendants : MIN(heading->descendants, LISTED);
        style->add_heading(out, drt_outline_node_get_title(heading));
        style->add_row(out, titles, _("Name"), 0, false);
        for (uint32_t j = 1; j <= count; j++)
            add_change(out, style, heading + j);
        if (count < heading->descendants) {
            g_autofree char *text =
                g_strdup_printf(_("And %u more; --all lists them."), heading->descendants - count);
            style->add_paragraph(out, text);
        }
        rest -= heading->descendants;
        i += heading->descendants + 1;
    }
    g_autofree char *text =
        g_strdup_printf(ngettext("%u other row does not stand out; --all lists it.",
                                 "%u other rows do not stand out; --all lists them.", rest),
                        rest);
    if (rest)
        style->add_paragraph(g_string_append_c(out, '\n'), text);
}

static void add_histogram(GString *out, const DrtOverlaidTimes *histogram)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    float most = 0;
    for (int i = 0; i < DRT_SIDES * DRT_OVERLAID_BINS; i++)
        most = MAX(most, histogram->shares[i % DRT_SIDES][i / DRT_SIDES]);
    if (most <= 0)
        return;
    g_autofree char *heading = g_strdup_printf(
        _("Frame times, from %s to %s"), drt_format_duration(llround(histogram->low_ns)).text,
        drt_format_duration(llround(histogram->high_ns)).text);
    drt_text_add_heading(out, heading);
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        const char *label = drt_side_get_label(side);
        g_string_append_printf(out, "  %-*s|", drt_text_get_width(label, SIDE_COLUMNS), label);
        for (int bin = 0; bin < DRT_OVERLAID_BINS; bin++)
            g_string_append(out, bars[(int)ceilf(histogram->shares[side][bin] / most * 8)]);
        g_string_append(out, "|\n");
    }
}

static char *set(const Style *style, const DrtComparison *comparison, const DrtGate *gate,
                 bool lists_all)
{
    GString *out = g_string_new(NULL);
    g_autofree char *headline = drt_comparison_dup_headline(comparison);
    g_autofree char *summary = drt_comparison_dup_summary(comparison);
    g_autofree char *result = gate ? drt_gate_dup_result(gate) : NULL;
    style->add_headline(out, headline);
    style->add_paragraph(out, summary);
    if (result)
        style->add_paragraph(out, result);

    if (comparison->condition_count)
        style->add_heading(out, _("The runs also differ in"));
    for (uint32_t i = 0; i < comparison->condition_count; i++) {
        const DrtCondition *condition = &comparison->conditions[i];
        g_autofree char *text = g_strdup_printf("%s → %s", drt_condition_get_value(condition, 0),
                                                drt_condition_get_value(condition, 1));
        style->add_item(out, drt_condition_get_label(condition), text);
    }
    add_tables(out, style, comparison, lists_all);
    if (style->draws)
        add_histogram(out, &comparison->histograms[DRT_FIGURE_FRAME_TIME]);

    style->add_heading(out, _("Runs"));
    for (DrtSide side = 0; side < DRT_SIDES; side++) {
        for (uint32_t i = 0; i < comparison->run_counts[side]; i++) {
            g_autofree char *name = g_filename_display_basename(comparison->runs[side][i].path);
            g_autofree char *range = drt_compared_run_dup_range(&comparison->runs[side][i]);
            g_autofree char *text = g_strdup_printf("%s · %s", name, range);
            style->add_item(out, drt_side_get_label(side), text);
        }
    }
    for (uint32_t i = 0; i < comparison->note_count; i++)
        style->add_item(out, _("Note"), comparison->notes[i]);
    return g_string_free(out, FALSE);
}

char *drt_comparison_to_text(const DrtComparison *comparison, const DrtGate *gate, bool lists_all)
{
    static const Style style = {add_plain_headline, drt_text_add_heading, add_plain_paragraph,
                                add_plain_item,     add_plain_row,        true};
    return set(&style, comparison, gate, lists_all);
}

char *drt_comparison_to_markdown(const DrtComparison *comparison, const DrtGate *gate,
                                 bool lists_all)
{
    static const Style style = {add_marked_headline, add_marked_heading, add_marked_paragraph,
                                add_marked_item, add_marked_row};
    return set(&style, comparison, gate, lists_all);
}
