#include "config.h"

#include "ui/code-view.h"

#include "engine/analysis/units.h"

#include <glib/gi18n.h>

#define STEP_BYTES (16 << 10)
#define MARKED_MATCHES 500 /* around the current one */

struct _DrtCodeView {
    AdwBin parent_instance;
    GtkTextView *text;
    GtkSearchBar *find_bar;
    GtkEditable *find_entry;
    GtkLabel *match_label;
    GtkTextBuffer *buffer;
    GtkTextTag *token_tags[DRT_TOKEN_KINDS];
    GtkTextTag *match_tag;
    GtkTextTag *current_tag;

    DrtCodeLayout *layout;
    size_t shown_bytes;
    guint shown_tokens;
    guint step_source;
    GArray *matches;
    guint current;
};

G_DEFINE_FINAL_TYPE(DrtCodeView, drt_code_view, ADW_TYPE_BIN)

/* In light and in dark. */
static const char *const colours[DRT_TOKEN_KINDS][2] = {
    [DRT_TOKEN_COMMENT] = {"#6f6e73", "#9a9996"},
    [DRT_TOKEN_KEYWORD] = {"#a94400", "#ffa348"},
    [DRT_TOKEN_TYPE] = {"#17706e", "#5bc8af"},
    [DRT_TOKEN_LITERAL] = {"#5b4fc9", "#a8a2f0"},
};

static void apply(DrtCodeView *self, GtkTextTag *tag, const DrtToken *token)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_iter_at_offset(self->buffer, &start, (int)token->start);
    end = start;
    gtk_text_iter_forward_chars(&end, (int)(token->end - token->start));
    gtk_text_buffer_apply_tag(self->buffer, tag, &start, &end);
}

static void show_matches(DrtCodeView *self)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_bounds(self->buffer, &start, &end);
    gtk_text_buffer_remove_tag(self->buffer, self->match_tag, &start, &end);
    gtk_text_buffer_remove_tag(self->buffer, self->current_tag, &start, &end);

    guint count = self->matches->len;
    g_autofree char *position = g_strdup_printf(
        _("%s of %s"), drt_format_count(self->current + 1).text, drt_format_count(count).text);
    gboolean is_asked = *gtk_editable_get_text(self->find_entry) && !self->step_source;
    gtk_label_set_text(self->match_label, count ? position : is_asked ? _("No matches") : "");
    if (!count)
        return;

    const DrtToken *matches = (const DrtToken *)self->matches->data;
    guint first = self->current - MIN(self->current, MARKED_MATCHES / 2);
    for (guint i = first; i < MIN(first + MARKED_MATCHES, count); i++)
        apply(self, i == self->current ? self->current_tag : self->match_tag, &matches[i]);
    gtk_text_buffer_get_iter_at_offset(self->buffer, &start, (int)matches[self->current].start);
    gtk_text_buffer_place_cursor(self->buffer, &start);
    gtk_text_view_scroll_to_mark(self->text, gtk_text_buffer_get_insert(self->buffer), 0.15, FALSE,
                                 0, 0);
}

static void on_find(DrtCodeView *self)
{
    g_array_set_size(self->matches, 0);
    if (self->layout && !self->step_source) {
        g_array_unref(self->matches);
        self->matches = drt_code_layout_find(self->layout, gtk_editable_get_text(self->find_entry));
    }
    self->current = 0;
    show_matches(self);
}

static void step_match(DrtCodeView *self, guint forward)
{
    if (self->matches->len) {
        self->current = (self->current + forward) % self->matches->len;
        show_matches(self);
    }
}

static void on_next(DrtCodeView *self)
{
    step_match(self, 1);
}

static void on_previous(DrtCodeView *self)
{
    step_match(self, self->matches->len - 1);
}

/* Whole lines, which no token crosses. */
static gboolean add_step(gpointer data)
{
    DrtCodeView *self = data;
    const GString *all = self->layout->text;
    const char *from = all->str + self->shown_bytes;
    const char *to = strchrnul(all->str + MIN(self->shown_bytes + STEP_BYTES, all->len), '\n');
    GtkTextIter end;
    gtk_text_buffer_get_end_iter(self->buffer, &end);
    gtk_text_buffer_insert(self->buffer, &end, from, (int)(to - from));
    if (!self->shown_bytes) {
        gtk_text_buffer_get_start_iter(self->buffer, &end);
        gtk_text_buffer_place_cursor(self->buffer, &end);
    }
    self->shown_bytes += to - from;

    uint32_t characters = gtk_text_buffer_get_char_count(self->buffer);
    const DrtToken *tokens = (const DrtToken *)self->layout->tokens->data;
    for (; self->shown_tokens < self->layout->tokens->len &&
           tokens[self->shown_tokens].end <= characters;
         self->shown_tokens++)
        apply(self, self->token_tags[tokens[self->shown_tokens].kind], &tokens[self->shown_tokens]);
    if (self->shown_bytes < all->len)
        return G_SOURCE_CONTINUE;
    self->step_source = 0;
    on_find(self);
    return G_SOURCE_REMOVE;
}

void drt_code_view_set_layout(DrtCodeView *self, DrtCodeLayout *layout)
{
    g_clear_handle_id(&self->step_source, g_source_remove);
    g_clear_pointer(&self->layout, drt_code_layout_free);
    self->layout = layout;
    self->shown_bytes = self->shown_tokens = 0;
    gtk_text_buffer_set_text(self->buffer, "", 0);
    if (add_step(self)) {
        self->step_source = g_idle_add(add_step, self);
        on_find(self);
    }
}

void drt_code_view_search(DrtCodeView *self, const char *text)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
    gtk_search_bar_set_search_mode(self->find_bar, TRUE);
    if (!text) {
        gtk_widget_grab_focus(GTK_WIDGET(self->find_entry));
        gtk_editable_select_region(self->find_entry, 0, -1);
        return;
    }
    gtk_editable_set_text(self->find_entry, text);
    if (GTK_IS_TEXT(focus))
        gtk_text_grab_focus_without_selecting(GTK_TEXT(focus));
    else if (root)
        gtk_root_set_focus(root, focus);
}

static void on_style_changed(DrtCodeView *self)
{
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    for (int kind = 0; kind < DRT_TOKEN_KINDS; kind++)
        g_object_set(self->token_tags[kind], "foreground", colours[kind][is_dark], NULL);
}

static void drt_code_view_dispose(GObject *object)
{
    g_clear_handle_id(&DRT_CODE_VIEW(object)->step_source, g_source_remove);
    G_OBJECT_CLASS(drt_code_view_parent_class)->dispose(object);
}

static void drt_code_view_finalize(GObject *object)
{
    DrtCodeView *self = DRT_CODE_VIEW(object);
    g_clear_pointer(&self->layout, drt_code_layout_free);
    g_array_unref(self->matches);
    G_OBJECT_CLASS(drt_code_view_parent_class)->finalize(object);
}

static void drt_code_view_class_init(DrtCodeViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = drt_code_view_dispose;
    G_OBJECT_CLASS(klass)->finalize = drt_code_view_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DRT_RESOURCES "/code-view.ui");
    gtk_widget_class_bind_template_child(widget_class, DrtCodeView, text);
    gtk_widget_class_bind_template_child(widget_class, DrtCodeView, find_bar);
    gtk_widget_class_bind_template_child(widget_class, DrtCodeView, find_entry);
    gtk_widget_class_bind_template_child(widget_class, DrtCodeView, match_label);
    gtk_widget_class_bind_template_callback(widget_class, on_find);
    gtk_widget_class_bind_template_callback(widget_class, on_next);
    gtk_widget_class_bind_template_callback(widget_class, on_previous);
}

static void drt_code_view_init(DrtCodeView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_search_bar_connect_entry(self->find_bar, self->find_entry);
    self->matches = g_array_new(FALSE, FALSE, sizeof(DrtToken));
    self->buffer = gtk_text_view_get_buffer(self->text);
    gtk_text_buffer_set_enable_undo(self->buffer, FALSE);
    for (int kind = 0; kind < DRT_TOKEN_KINDS; kind++)
        self->token_tags[kind] = gtk_text_buffer_create_tag(self->buffer, NULL, NULL);
    self->match_tag =
        gtk_text_buffer_create_tag(self->buffer, NULL, "background", "rgba(246,211,45,0.35)", NULL);
    self->current_tag = gtk_text_buffer_create_tag(self->buffer, NULL, "background", "#f6d32d",
                                                   "foreground", "#000", NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(on_style_changed), self, G_CONNECT_SWAPPED);
    on_style_changed(self);
}
