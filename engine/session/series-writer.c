#include "engine/session/series-writer.h"

#include "engine/session/series-block.h"

typedef struct {
    GArray *entries; /* of the block that is filling */
    uint64_t full_blocks;
    bool changed;
} Level;

struct DrtSeriesWriter {
    DrtDatabase *database;
    DrtPacker *packer;
    uint32_t stream;
    uint32_t number;
    uint64_t samples;
    uint64_t saved_samples;
    int64_t end_ns;
    Level levels[DRT_SERIES_LEVELS];
};

void drt_revise_counters(DrtDatabase *database, uint32_t stream)
{
    DRT_RUN(DRT_QUERY(
        database, "UPDATE streams SET counter_revision = counter_revision + 1 WHERE ? IN (0, id)",
        stream));
}

DrtSeriesWriter *drt_series_writer_new(DrtDatabase *database, DrtPacker *packer, uint32_t stream,
                                       uint32_t number)
{
    DrtSeriesWriter *self = g_new(DrtSeriesWriter, 1);
    *self = (DrtSeriesWriter){database, packer, stream, number, .end_ns = INT64_MIN};
    DRT_RUN(DRT_QUERY(database, "INSERT INTO series VALUES (?, ?, 0)", stream, number));
    drt_revise_counters(database, stream);
    return self;
}

void drt_series_writer_free(DrtSeriesWriter *self)
{
    for (uint32_t i = 0; i < DRT_SERIES_LEVELS; i++)
        g_clear_pointer(&self->levels[i].entries, g_array_unref);
    g_free(self);
}

static void write_block(DrtSeriesWriter *self, uint32_t level)
{
    Level *from = &self->levels[level];
    const DrtSeriesEntry *entries = (const DrtSeriesEntry *)from->entries->data;
    uint32_t count = from->entries->len;
    const GByteArray *blob = drt_series_pack(self->packer, level, entries, count);
    DrtQuery query = DRT_QUERY(self->database, "REPLACE INTO sample_blocks VALUES (?,?,?,?,?,?,?)",
                               self->stream, self->number, level, from->full_blocks,
                               entries[0].start_ns, entries[count - 1].end_ns);
    drt_query_bind_blob(&query, blob->data, blob->len);
    DRT_RUN(query);
    from->changed = false;
}

static void add_entry(DrtSeriesWriter *self, uint32_t level, const DrtSeriesEntry *entry)
{
    Level *to = &self->levels[level];
    if (!to->entries)
        to->entries = g_array_new(FALSE, FALSE, sizeof *entry);
    uint32_t count = g_array_append_vals(to->entries, entry, 1)->len;
    to->changed = true;
    if (count % DRT_SERIES_FANOUT == 0 && level + 1 < DRT_SERIES_LEVELS) {
        const DrtSeriesEntry *first =
            &g_array_index(to->entries, DrtSeriesEntry, count - DRT_SERIES_FANOUT);
        DrtSeriesEntry above = {first->start_ns, entry->end_ns, DRT_NO_SAMPLES};
        for (uint32_t i = 0; i < DRT_SERIES_FANOUT; i++)
            drt_sample_total_add(&above.total, &first[i].total, 1);
        add_entry(self, level + 1, &above);
    }
    if (count == DRT_SERIES_BLOCK) {
        write_block(self, level);
        g_array_set_size(to->entries, 0);
        to->full_blocks++;
    }
}

void drt_series_writer_add(DrtSeriesWriter *self, int64_t start_ns, int64_t end_ns, double value,
                           double elapsed_ns)
{
    /* Half the limit, so that no entry is longer than a reader takes. */
    start_ns = MAX(start_ns, self->end_ns);
    if (!isfinite(value) || end_ns <= start_ns || start_ns < -DRT_TIME_LIMIT_NS / 2 ||
        end_ns > DRT_TIME_LIMIT_NS / 2)
        return;
    if (elapsed_ns < 0)
        elapsed_ns = (double)(end_ns - start_ns);
    add_entry(self, 0, &(DrtSeriesEntry){start_ns, end_ns, drt_sample_total_of(value, elapsed_ns)});
    self->end_ns = end_ns;
    self->samples++;
}

void drt_series_writer_save(DrtSeriesWriter *self)
{
    if (self->samples == self->saved_samples)
        return;
    self->saved_samples = self->samples;
    for (uint32_t level = 0; level < DRT_SERIES_LEVELS; level++) {
        if (self->levels[level].changed)
            write_block(self, level);
    }
    DRT_RUN(DRT_QUERY(self->database,
                      "UPDATE series SET samples = ? WHERE stream = ? AND counter = ?",
                      self->samples, self->stream, self->number));
}
