/* How the Memory page shows a resource: in its table, and in the details. Main thread. */
#pragma once

#include "engine/analysis/resources.h"
#include "ui/list-page.h"

enum {
    DRT_RESOURCE_COLUMN_NAME,
    DRT_RESOURCE_COLUMN_SIZE,
    DRT_RESOURCE_COLUMN_KIND,
    DRT_RESOURCE_COLUMN_ABOUT,
    DRT_RESOURCE_COLUMN_PLACE,
    DRT_RESOURCE_COLUMN_CREATED,
    DRT_RESOURCE_COLUMN_DESTROYED,
    DRT_RESOURCE_COLUMN_LIFETIME,
    DRT_RESOURCE_COLUMNS
};

extern const DrtTableColumn drt_resource_columns[DRT_RESOURCE_COLUMNS];

void drt_resource_fill_cell(const DrtResources *all, guint row, guint column, DrtTableCell *cell);
/* Its links are to the frames of its creation and of its destruction. */
void drt_resource_describe(const DrtResources *all, guint row, DrtRowDetails *details);
