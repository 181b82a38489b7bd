#include "config.h"

#include "ui/library/session-row.h"

#include "engine/record/library.h"
#include "ui/text-cell.h"
#include "ui/wording.h"
#include "widgets/sparkline.h"

#include <glib/gi18n.h>

#define FIGURES_CHARACTERS 17

struct _DrtSessionRow {
    GtkBox parent_instance;
    DrtSparkline *sparkline;
    DrtTextCell *title;
    DrtTextCell *subtitle;
    DrtTextCell *length; /* these two are NULL in a short row */
    DrtTextCell *size;
};

G_DEFINE_FINAL_TYPE(DrtSessionRow, drt_session_row, GTK_TYPE_BOX)

char *drt_listed_session_dup_title(const DrtListedSession *session)
{
    if (*session->title)
        return g_strdup(session->title);
    if (!*session->program)
        return g_filename_display_basename(session->path);
    return drt_library_dup_given_name(session->path) ?: g_strdup(session->program);
}

static const char *get_state(const DrtListedSession *session)
{
    if (session->problem || session->is_pending)
        return session->problem;
    return session->state == DRT_SESSION_RECORDING     ? _("Being recorded")
           : session->state == DRT_SESSION_INTERRUPTED ? _("Interrupted")
                                                       : NULL;
}

static void show_title(DrtSessionRow *self, const DrtListedSession *session, const char *name)
{
    g_autoptr(GString) text = g_string_new(name);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    for (const char *const *tag = session->tags; tag && *tag; tag++) {
        PangoAttribute *ground = pango_attr_background_new(0x8000, 0x8000, 0x8800);
        PangoAttribute *parts[] = {ground, pango_attr_background_alpha_new(0x3800),
                                   pango_attr_scale_new(PANGO_SCALE_SMALL)};
        g_string_append(text, "  ");
        guint start = text->len;
        g_string_append_printf(text, " %s ", *tag);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            parts[i]->start_index = start;
            parts[i]->end_index = text->len;
            pango_attr_list_insert(attributes, parts[i]);
        }
    }
    drt_text_cell_set_text(self->title, g_strdelimit(text->str, "\r\n", ' '));
    drt_text_cell_set_attributes(self->title, attributes);
}

void drt_session_row_show(DrtSessionRow *self, const DrtListedSession *session)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(session->time_s);
    g_autofree char *when = date ? drt_date_dup_text(date) : NULL;
    gboolean is_read = !session->problem && !session->is_pending;
    DrtText size = drt_format_size(session->size_bytes);
    DrtText length = drt_format_duration(is_read ? session->length_ns : DRT_UNMEASURED);
    g_autofree char *name = drt_listed_session_dup_title(session);
    const char *parts[] = {
        when,
        get_state(session),
        self->size ? NULL : length.text,
        self->size && !g_str_equal(name, session->program) ? session->program : NULL,
        self->size ? session->device : size.text,
        self->size ? session->comment : NULL,
        self->size ? session->arguments : NULL,
    };
    g_autofree char *subtitle = drt_join_facts(parts, G_N_ELEMENTS(parts));
    show_title(self, session, name);
    drt_text_cell_set_text(self->subtitle, g_strdelimit(subtitle, "\r\n", ' '));
    drt_sparkline_set(self->sparkline, session->sparkline_ms, session->sparkline_count);
    if (!self->size)
        return;

    DrtText rate = drt_format_rate(is_read ? session->mean_frame_ns : DRT_UNMEASURED);
    g_autofree char *figures = DRT_JOIN_FACTS(rate.text, length.text);
    drt_text_cell_set_text(self->length, figures);
    drt_text_cell_set_text(self->size, size.text);
}

static void add_lines(DrtSessionRow *self, DrtTextCell **upper, DrtTextCell **lower,
                      gboolean are_figures)
{
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand",
                                  !are_figures, "valign", GTK_ALIGN_CENTER, NULL);
    DrtTextCell **lines[] = {upper, lower};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        *lines[i] = DRT_TEXT_CELL(drt_text_cell_new(FIGURES_CHARACTERS, are_figures));
        gtk_box_append(GTK_BOX(box), GTK_WIDGET(*lines[i]));
    }
    gtk_widget_add_css_class(GTK_WIDGET(*lower), "lower");
    gtk_box_append(GTK_BOX(self), box);
}

DrtSessionRow *drt_session_row_new(gboolean is_short)
{
    DrtSessionRow *self = g_object_new(DRT_TYPE_SESSION_ROW, "spacing", 12, NULL);
    self->sparkline = g_object_new(DRT_TYPE_SPARKLINE, NULL);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->sparkline));
    add_lines(self, &self->title, &self->subtitle, FALSE);
    if (!is_short)
        add_lines(self, &self->length, &self->size, TRUE);
    return self;
}

static void drt_session_row_class_init(DrtSessionRowClass *klass)
{
    gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "sessionrow");
}

static void drt_session_row_init(DrtSessionRow *self)
{
}
