#include "config.h"

#include "ui/library/order.h"

#include "ui/library/session-row.h"

#include <glib/gi18n.h>

/* The lower number comes first, and then the earlier text. */
typedef struct {
    const DrtListedSession *session;
    int64_t number;
    char *text;
} Key;

static void by_newest(Key *key)
{
}

static void by_oldest(Key *key)
{
    key->number = key->session->time_s;
}

static void by_name(Key *key)
{
    g_autofree char *title = drt_listed_session_dup_title(key->session);
    g_autofree char *folded = g_utf8_casefold(title, -1);
    key->text = g_utf8_collate_key_for_filename(folded, -1);
}

static void by_device(Key *key)
{
    key->number = !*key->session->device;
    key->text = g_utf8_collate_key(key->session->device, -1);
}

static void by_length(Key *key)
{
    key->number = -MAX(key->session->length_ns, 0);
}

static void by_size(Key *key)
{
    key->number = -(int64_t)key->session->size_bytes;
}

static void by_frame_time(Key *key)
{
    key->number = -MAX(key->session->mean_frame_ns, 0);
}

static const struct {
    const char *label;
    void (*fill)(Key *key);
} orders[] = {
    {N_("Newest First"), by_newest},
    {N_("Oldest First"), by_oldest},
    {N_("By Name"), by_name},
    {N_("By GPU"), by_device},
    {N_("Longest First"), by_length},
    {N_("Largest First"), by_size},
    {N_("Slowest First"), by_frame_time},
};

GListModel *drt_order_list_new(void)
{
    GtkStringList *list = gtk_string_list_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        gtk_string_list_append(list, _(orders[i].label));
    return G_LIST_MODEL(list);
}

static int compare_keys(gconstpointer first, gconstpointer second)
{
    const Key *a = first;
    const Key *b = second;
    return (a->number > b->number) - (a->number < b->number) ?: g_strcmp0(a->text, b->text);
}

GPtrArray *drt_listing_arrange(const DrtListing *listing, const char *words, guint order)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    for (uint32_t i = 0; listing && i < listing->count; i++) {
        Key key = {&listing->sessions[i]};
        if (*words && !drt_listed_session_matches(key.session, words))
            continue;
        orders[order].fill(&key);
        g_array_append_val(keys, key);
    }
    g_array_sort(keys, compare_keys);

    GPtrArray *sessions = g_ptr_array_sized_new(keys->len);
    for (guint i = 0; i < keys->len; i++) {
        g_ptr_array_add(sessions, (gpointer)g_array_index(keys, Key, i).session);
        g_free(g_array_index(keys, Key, i).text);
    }
    return sessions;
}
