/* Rows as they travel. */
#include "engine/wire/tables.h"

typedef struct {
    uint64_t id;
    uint32_t table;
    uint32_t present;
} Head;

static size_t get_data_bytes(const DrtRow *row, unsigned column)
{
    return drt_column_is_bytes(drt_tables[row->table].columns[column].type)
               ? (size_t)row->cells[column].number
               : 0;
}

static size_t pad(size_t size_bytes)
{
    return (size_bytes + 7) & ~(size_t)7;
}

size_t drt_row_get_packed_bytes(const DrtRow *row)
{
    size_t size_bytes = sizeof(Head);
    for (uint32_t rest = row->present; rest; rest &= rest - 1)
        size_bytes += sizeof(int64_t) + pad(get_data_bytes(row, __builtin_ctz(rest)));
    return size_bytes;
}

void drt_row_pack(const DrtRow *row, void *body)
{
    char *at = mempcpy(body, &(Head){row->id, row->table, row->present}, sizeof(Head));
    for (uint32_t rest = row->present; rest; rest &= rest - 1) {
        const DrtCell *cell = &row->cells[__builtin_ctz(rest)];
        size_t size_bytes = get_data_bytes(row, __builtin_ctz(rest));
        at = mempcpy(at, &cell->number, sizeof cell->number);
        if (size_bytes) {
            memset(mempcpy(at, cell->data, size_bytes), 0, pad(size_bytes) - size_bytes);
            at += pad(size_bytes);
        }
    }
}

bool drt_row_unpack(DrtRow *row, const void *body, size_t size_bytes)
{
    Head head;
    if (size_bytes < sizeof head)
        return false;
    memcpy(&head, body, sizeof head);
    if (head.table >= DRT_TABLE_COUNT || head.present >> drt_table_count_columns(head.table))
        return false;
    row->table = head.table;
    row->id = head.id;
    row->present = head.present;

    size_t offset = sizeof head;
    for (uint32_t rest = head.present; rest; rest &= rest - 1) {
        unsigned column = __builtin_ctz(rest);
        DrtCell *cell = &row->cells[column];
        if (size_bytes - offset < sizeof cell->number)
            return false;
        memcpy(&cell->number, (const char *)body + offset, sizeof cell->number);
        offset += sizeof cell->number;
        cell->data = (const char *)body + offset;
        if (drt_column_is_bytes(drt_tables[head.table].columns[column].type) &&
            ((uint64_t)cell->number > DRT_MAX_CELL_BYTES ||
             pad(cell->number) > size_bytes - offset))
            return false;
        offset += pad(get_data_bytes(row, column));
    }
    return offset == size_bytes;
}
