#include "ui/row-list.h"

struct _DrtRowList {
    GObject parent_instance;
    guint length;
    GHashTable *rows; /* those that someone holds, by position */
};

static void list_model_init(GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE(DrtRowList, drt_row_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

typedef struct {
    GHashTable *rows;
    guint position;
} Entry;

static void forget_row(gpointer data, GObject *row)
{
    Entry *entry = data;
    g_hash_table_remove(entry->rows, GUINT_TO_POINTER(entry->position));
    g_hash_table_unref(entry->rows);
    g_free(entry);
}

static gpointer get_item(GListModel *model, guint position)
{
    DrtRowList *self = DRT_ROW_LIST(model);
    if (position >= self->length)
        return NULL;
    GObject *row = g_hash_table_lookup(self->rows, GUINT_TO_POINTER(position));
    if (row)
        return g_object_ref(row);

    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_hash_table_ref(self->rows), position};
    row = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_weak_ref(row, forget_row, entry);
    g_hash_table_insert(self->rows, GUINT_TO_POINTER(position), row);
    return row;
}

static guint get_n_items(GListModel *model)
{
    return DRT_ROW_LIST(model)->length;
}

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static void list_model_init(GListModelInterface *iface)
{
    iface->get_item = get_item;
    iface->get_n_items = get_n_items;
    iface->get_item_type = get_item_type;
}

DrtRowList *drt_row_list_new(void)
{
    return g_object_new(DRT_TYPE_ROW_LIST, NULL);
}

void drt_row_list_set_length(DrtRowList *self, guint length)
{
    guint old_length = self->length;
    guint kept = MIN(length, old_length);
    self->length = length;
    if (length != old_length)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, old_length - kept, length - kept);
}

static void drt_row_list_finalize(GObject *object)
{
    g_hash_table_unref(DRT_ROW_LIST(object)->rows);
    G_OBJECT_CLASS(drt_row_list_parent_class)->finalize(object);
}

static void drt_row_list_class_init(DrtRowListClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = drt_row_list_finalize;
}

static void drt_row_list_init(DrtRowList *self)
{
    self->rows = g_hash_table_new(NULL, NULL);
}
