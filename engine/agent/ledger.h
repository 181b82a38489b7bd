/* What a profiler that attaches late must be told: the living pipelines, and the rows that the
 * back end asked to be kept. If memory runs out, some are missing.
 *
 * For the worker. */
#pragma once

#include "engine/agent/connection.h"
#include "engine/agent/map.h"

typedef struct {
    DrtMap pipelines;
    DRT_ARRAY(uint32_t) gone_pipelines;
    DrtMap rows[DRT_TABLE_COUNT];
} DrtLedger;

void drt_ledger_init(DrtLedger *ledger);
void drt_ledger_finish(DrtLedger *ledger);

/* Its name follows it. */
void drt_ledger_keep_pipeline(DrtLedger *ledger, const DrtPipelineMessage *pipeline);
/* It is kept until the end of the round, in which its last use is still to be read. */
void drt_ledger_forget_pipeline(DrtLedger *ledger, uint32_t id);
void drt_ledger_end_round(DrtLedger *ledger);
/* NULL if it has none. */
const char *drt_ledger_get_pipeline_name(DrtLedger *ledger, uint32_t id);

/* Both take a packed row. */
void drt_ledger_keep_row(DrtLedger *ledger, const void *body, size_t size_bytes);
void drt_ledger_forget_row(DrtLedger *ledger, const void *body, size_t size_bytes);

/* Sends all of it, in the order of its ids. */
void drt_ledger_replay(DrtLedger *ledger, DrtConnection *connection, uint32_t stream);
