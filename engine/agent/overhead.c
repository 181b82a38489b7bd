#include "engine/agent/overhead.h"

void drt_overhead_start(DrtOverhead *overhead, int64_t now_ns, int64_t worker_ns)
{
    *overhead = (DrtOverhead){overhead->row_count, now_ns, worker_ns, .clock_error_ns = -1};
}

void drt_overhead_send(DrtOverhead *overhead, DrtConnection *connection, uint32_t stream,
                       int64_t now_ns, int64_t worker_ns, int64_t submit_ns)
{
    if (overhead->submits || overhead->frames) {
        DrtRow row = {DRT_TABLE_OVERHEAD, ++overhead->row_count};
        drt_row_set(&row, DRT_OVERHEAD_START, overhead->start_ns);
        drt_row_set(&row, DRT_OVERHEAD_END, now_ns);
        drt_row_set(&row, DRT_OVERHEAD_FRAMES, (int64_t)overhead->frames);
        drt_row_set(&row, DRT_OVERHEAD_TIMESTAMPS, (int64_t)overhead->timestamps);
        drt_row_set(&row, DRT_OVERHEAD_SUBMIT_NS, submit_ns);
        if (worker_ns >= overhead->worker_start_ns)
            drt_row_set(&row, DRT_OVERHEAD_WORKER_NS, worker_ns - overhead->worker_start_ns);
        if (overhead->clock_error_ns >= 0)
            drt_row_set(&row, DRT_OVERHEAD_CLOCK_ERROR, overhead->clock_error_ns);
        drt_connection_send(connection, &(DrtPacket){DRT_MESSAGE_ROW, stream, .row = &row});
    }
    drt_overhead_start(overhead, now_ns, worker_ns);
}
