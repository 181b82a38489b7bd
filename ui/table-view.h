/* A scrolling table that sorts at a click on a title. Its cells come from a function, as they are
 * seen, so it is quick up to some 50,000 rows.
 *
 * Rows are always named by the owner's numbers, however they are sorted. Signals:
 *   "selected" (guint row)    or DRT_NO_ROW; also after new rows have come
 *   "activated" (guint row)   by a double click or Enter
 *
 * Main thread. */
#pragma once

#include "engine/analysis/tree-view.h"

#include <adwaita.h>
#include <stdint.h>

typedef enum {
    DRT_CELLS_NUMBER = 1 << 0, /* to the right, and sorted by `number`, largest first */
    DRT_CELLS_DIM = 1 << 1,
    DRT_CELLS_EXPAND = 1 << 2, /* the column takes spare width */
    DRT_CELLS_SWATCH = 1 << 3, /* the hue stands before the text */
    DRT_CELLS_BAR = 1 << 4,    /* `number` is a share from 0 to 1, drawn in the hue */
    DRT_CELLS_FIXED = 1 << 5,  /* it does not sort */
} DrtCellFlags;

typedef struct {
    const char *title; /* marked with N_() */
    int width_px;
    DrtCellFlags flags;
} DrtTableColumn;

typedef struct {
    GString *text; /* plain; starts empty */
    double number; /* starts as NAN, which sorts last and hides a swatch or a bar */
    uint32_t hue;
    gboolean warns;
} DrtTableCell;

typedef struct {
    const DrtTableColumn *columns;
    guint column_count;
    void (*fill)(gpointer data, guint row, guint column, DrtTableCell *cell);
    /* What a row is known by, so that it stays selected among new rows. */
    uint64_t (*get_key)(gpointer data, guint row);
} DrtTableSource;

#define DRT_TYPE_TABLE_VIEW (drt_table_view_get_type())
G_DECLARE_FINAL_TYPE(DrtTableView, drt_table_view, DRT, TABLE_VIEW, AdwBin)

/* Once. The source must last. */
void drt_table_view_set_source(DrtTableView *self, const DrtTableSource *source, gpointer data);
/* After any change to the data. Until a title is clicked, the rows keep the owner's order. */
void drt_table_view_set_rows(DrtTableView *self, guint count);

guint drt_table_view_get_selected(DrtTableView *self);
/* Scrolls to it too. */
void drt_table_view_select(DrtTableView *self, guint row);

/* Sets both the text and the number; an unmeasured one stays empty. */
void drt_table_cell_set_duration(DrtTableCell *cell, int64_t duration_ns);
void drt_table_cell_set_size(DrtTableCell *cell, int64_t size_bytes);
void drt_table_cell_set_count(DrtTableCell *cell, double count);
void drt_table_cell_set_share(DrtTableCell *cell, double share);
