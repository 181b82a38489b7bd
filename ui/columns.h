/* The columns of a GtkColumnView whose owner sorts the rows, and fills each cell by its position.
 *
 * If the first column expands, the view's right edge cuts none of them. Main thread. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
    DRT_COLUMN_EXPANDS = 1 << 0,
    DRT_COLUMN_SORTS = 1 << 1,
    DRT_COLUMN_NUMERIC = 1 << 2, /* it is never narrowed, and sorts the largest first */
    DRT_COLUMN_AT_END = 1 << 3,  /* its title */
} DrtColumnFlags;

typedef struct {
    GtkWidget *(*create)(GtkListItem *item, gpointer data);
    void (*fill)(GtkListItem *item, gpointer data);
    gpointer data;
    DrtColumnFlags flags;
} DrtColumnSource;

/* The view is in its scrolled window, and owns the column. The source is copied. */
GtkColumnViewColumn *drt_columns_insert(GtkColumnView *view, guint position, const char *title,
                                        int width_px, const DrtColumnSource *source);
/* Fills every cell that has a widget again. */
void drt_columns_refill(GtkColumnView *view);
/* The data of the column that the user sorts by, or NULL. */
gpointer drt_columns_get_sorted(GtkColumnView *view, gboolean *descending);
