#include "engine/session/series-block.h"

#include "engine/session/database.h"
#include "engine/session/value-coding.h"
#include "engine/wire/each.h"

enum {
    GAPS,
    SPANS,
    VALUES,
    ELAPSED,
    REALS,
    COLUMNS
};

const GByteArray *drt_series_pack(DrtPacker *packer, uint32_t level, const DrtSeriesEntry *entries,
                                  uint32_t count)
{
    uint8_t *at[COLUMNS];
    drt_packer_begin(packer, at, COLUMNS);
    drt_put_unsigned(&at[GAPS], count);
    int64_t last_end_ns = 0;
    int64_t last_span_ns = 0;
    DRT_FOR_EACH (const DrtSeriesEntry, entry, entries, count) {
        const DrtSampleTotal *total = &entry->total;
        int64_t span_ns = entry->end_ns - entry->start_ns;
        drt_put_signed(&at[GAPS], entry->start_ns - last_end_ns);
        drt_put_signed(&at[SPANS], span_ns - last_span_ns);
        last_end_ns = entry->end_ns;
        last_span_ns = span_ns;
        /* 0 for what a streaming sample always has. */
        drt_put_value(&at[ELAPSED], &at[REALS],
                      total->elapsed_ns == (double)span_ns ? 0 : total->elapsed_ns + 1);
        drt_put_value(&at[VALUES], &at[REALS], total->sum);
        if (level) {
            drt_put_value(&at[VALUES], &at[REALS], total->min);
            drt_put_value(&at[VALUES], &at[REALS], total->max);
            drt_put_value(&at[VALUES], &at[REALS], total->area);
        }
    }
    return drt_packer_end(packer, at, COLUMNS);
}

uint32_t drt_series_unpack(DrtUnpacker *unpacker, const void *blob, size_t size_bytes,
                           uint32_t level, DrtSeriesEntry *entries)
{
    DrtBlobColumn from[COLUMNS];
    if (!drt_unpacker_open(unpacker, blob, size_bytes, from, COLUMNS))
        return 0;
    uint64_t count = drt_take_unsigned(&from[GAPS]);
    if (count > DRT_SERIES_BLOCK)
        return 0;
    int64_t end_ns = 0;
    int64_t span_ns = 0;
    DRT_FOR_EACH (DrtSeriesEntry, entry, entries, count) {
        int64_t gap_ns = drt_take_signed(&from[GAPS]);
        span_ns = drt_clamp_time(span_ns + drt_take_signed(&from[SPANS]));
        if (span_ns <= 0 || (gap_ns < 0 && entry > entries))
            return 0;
        entry->start_ns = drt_clamp_time(end_ns + gap_ns);
        entry->end_ns = end_ns = entry->start_ns + span_ns;
        double elapsed = drt_take_value(&from[ELAPSED], &from[REALS]);
        entry->total = drt_sample_total_of(drt_take_value(&from[VALUES], &from[REALS]),
                                           elapsed == 0 ? (double)span_ns : elapsed - 1);
        if (level) {
            entry->total.samples = (double)(UINT64_C(1) << level * DRT_SERIES_FANOUT_BITS);
            entry->total.min = drt_take_value(&from[VALUES], &from[REALS]);
            entry->total.max = drt_take_value(&from[VALUES], &from[REALS]);
            entry->total.area = drt_take_value(&from[VALUES], &from[REALS]);
        }
    }
    return drt_columns_are_spent(from, COLUMNS) ? count : 0;
}
