/* The tables of a session, and the constants of its format. docs/session-format.md explains them.
 *
 * Private to engine/session. Constants: any thread. */
#pragma once

#include "engine/session/model.h"

#define DRT_APPLICATION_ID 1146246221 /* "DRTM" */
#define DRT_FORMAT_VERSION 1

/* The columns of a DrtTotals, in its order. */
#define DRT_SQL_COUNTS "draws, dispatches, raytraces, builds, transfers, barriers, others"
#define DRT_COUNTS_VALUES(totals)                                                                  \
    (totals).of[0], (totals).of[1], (totals).of[2], (totals).of[3], (totals).of[4],                \
        (totals).of[5], (totals).of[6]
G_STATIC_ASSERT(DRT_COMMAND_KINDS == 7);

extern const char drt_schema[];
