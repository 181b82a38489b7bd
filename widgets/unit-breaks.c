#include "widgets/unit-breaks.h"

/* Any short word counts as a unit, so this holds in every language. A long one could widen its
 * label without limit, and one before "=" begins the next argument. */
#define QUANTITY "(?<!\\w)\\d+[ \\x{a0}](?:[%×]|[°/]?\\pL{1,8}+(?:/s)?(?![\\w=]))"

void drt_keep_units(PangoAttrList *attributes, const char *text)
{
    static GRegex *quantity;
    if (!quantity)
        quantity = g_regex_new(QUANTITY, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(text, -1, NULL))
        return;
    for (g_regex_match(quantity, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
        whole->start_index = start;
        whole->end_index = end;
        pango_attr_list_insert(attributes, whole);
    }
}

static gboolean is_other(PangoAttribute *attribute, gpointer unused)
{
    return attribute->klass->type != PANGO_ATTR_ALLOW_BREAKS;
}

static void on_notify(GObject *object, GParamSpec *spec)
{
    GtkLabel *label = GTK_LABEL(object);
    if (!gtk_label_get_wrap(label) ||
        !g_strv_contains((const char *[]){"label", "wrap", "use-markup", "use-underline", NULL},
                         spec->name))
        return;
    g_autoptr(PangoAttrList) before =
        pango_attr_list_copy(gtk_label_get_attributes(label)) ?: pango_attr_list_new();
    g_autoptr(PangoAttrList) attributes =
        pango_attr_list_filter(before, is_other, NULL) ?: pango_attr_list_new();
    drt_keep_units(attributes, gtk_label_get_text(label));
    gtk_label_set_attributes(label, attributes);
}

/* "notify" takes no emission hooks, and GtkLabel has no handler of its own. */
void drt_keep_units_in_labels(void)
{
    G_OBJECT_CLASS(g_type_class_ref(GTK_TYPE_LABEL))->notify = on_notify;
}
