#include "engine/wire/tables.h"

#define INTEGER(name)                                                                              \
    {                                                                                              \
        name, DRT_COLUMN_INTEGER                                                                   \
    }
#define TIME(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_TIME                                                                      \
    }
#define END_TIME(name)                                                                             \
    {                                                                                              \
        name, DRT_COLUMN_END_TIME                                                                  \
    }
#define TEXT(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_TEXT                                                                      \
    }
#define BLOB(name)                                                                                 \
    {                                                                                              \
        name, DRT_COLUMN_BLOB                                                                      \
    }

const DrtTable drt_tables[DRT_TABLE_COUNT] = {
    [DRT_TABLE_MARKS] = {"marks",
                         {
                             [DRT_MARK_TIME] = TIME("time_ns"),
                             [DRT_MARK_TEXT] = TEXT("text"),
                         }},
    [DRT_TABLE_OVERHEAD] = {"overhead",
                            {
                                [DRT_OVERHEAD_START] = TIME("start_ns"),
                                [DRT_OVERHEAD_END] = END_TIME("end_ns"),
                                [DRT_OVERHEAD_TIMESTAMPS] = INTEGER("timestamps"),
                                [DRT_OVERHEAD_SUBMIT_NS] = INTEGER("submit_ns"),
                                [DRT_OVERHEAD_WORKER_NS] = INTEGER("worker_ns"),
                                [DRT_OVERHEAD_CLOCK_ERROR] = INTEGER("clock_error_ns"),
                            }},
};

unsigned drt_table_count_columns(DrtTableId table)
{
    unsigned count = 0;
    while (count < DRT_MAX_COLUMNS && drt_tables[table].columns[count].name)
        count++;
    return count;
}
