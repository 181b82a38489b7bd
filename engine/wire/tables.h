/* Tables: what is known about a program beside its events, such as its allocations and shaders.
 *
 * One description serves the agent, the wire, the recorder's checks and the session, where each
 * is an SQL table of the same name with the columns `stream` and `id` before these. A row is put
 * any number of times: each time sets the columns that it has, and leaves the rest as they were.
 * A column that was never set is NULL.
 *
 * Constant tables and pure functions: any thread. */
#pragma once

#include "engine/wire/pipeline-tables.h"
#include "engine/wire/wave-tables.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define DRT_MAX_COLUMNS 24
#define DRT_MAX_INDEXES 4
#define DRT_MAX_CELL_BYTES (64u << 20)

typedef enum {
    DRT_COLUMN_INTEGER,
    DRT_COLUMN_TIME,     /* CLOCK_MONOTONIC on the wire; since the session's start in the file */
    DRT_COLUMN_END_TIME, /* the same; a flight recording may drop the row once that is past */
    DRT_COLUMN_TEXT,     /* any bytes on the wire; the file keeps 256 KiB of valid UTF-8 */
    DRT_COLUMN_BLOB,     /* in the file, an id in `blobs`, where it is compressed and kept once */
} DrtColumnType;

typedef struct {
    const char *name;
    DrtColumnType type;
} DrtColumn;

typedef struct {
    const char *name;
    DrtColumn columns[DRT_MAX_COLUMNS];   /* up to the first without a name */
    const char *indexes[DRT_MAX_INDEXES]; /* each lists columns, which follow `stream`: "a, b" */
    bool holds_shaders;                   /* a copy without shaders has none of its rows */
} DrtTable;

typedef enum {
    DRT_TABLE_MARKS,
    DRT_TABLE_OVERHEAD,
    DRT_TABLE_COMPILES,
    DRT_TABLE_PIPELINE_DETAILS,
    DRT_TABLE_PIPELINE_STATES,
    DRT_TABLE_SHADER_CODE,
    DRT_TABLE_EXECUTABLES,
    DRT_TABLE_LISTINGS,
    DRT_TABLE_INDIRECT_ARGUMENTS,
    DRT_TABLE_THREAD_TIMES,
    DRT_TABLE_HEAPS,
    DRT_TABLE_HEAP_SAMPLES,
    DRT_TABLE_RESOURCES,
    DRT_TABLE_RESOURCE_TYPES,
    DRT_TABLE_ATTACHMENTS,
    DRT_TABLE_DISPLAYS,
    DRT_TABLE_SWAPCHAINS,
    DRT_TABLE_SETUPS,
    DRT_TABLE_OUTER_FRAMES,
    DRT_TABLE_WAVE_ENGINES,
    DRT_TABLE_WAVE_UNITS,
    DRT_TABLE_WAVE_CLASSES,
    DRT_TABLE_WAVE_MARKERS,
    DRT_TABLE_WAVE_PAGES,
    DRT_TABLE_TRACE_FILES,
    DRT_TABLE_TRACE_PARTS,
    DRT_TABLE_COUNT
} DrtTableId;

extern const DrtTable drt_tables[DRT_TABLE_COUNT];

/* A moment that the user marked, while recording or later. Its stream is 0. */
enum {
    DRT_MARK_TIME,
    DRT_MARK_TEXT,
};

/* A thread trace that a driver wrote, by its number, and its bytes in parts. Their stream is 0. */
enum {
    DRT_TRACE_FILE_TIME,
    DRT_TRACE_FILE_SIZE,
    DRT_TRACE_FILE_NAME,
};

#define DRT_TRACE_PART_ID(number, part) ((int64_t)(number) << 32 | (part))

enum {
    DRT_TRACE_PART_DATA
};

/* A frame just outside a copied range. Its id is the number that it would have in the copy. */
enum {
    DRT_OUTER_START,
    DRT_OUTER_END,
    DRT_OUTER_GPU_BUSY_NS,
    DRT_OUTER_GPU_START,
    DRT_OUTER_GPU_END,
    DRT_OUTER_FLAGS,
    DRT_OUTER_SUBMITS,
};

/* What the agent measured of itself, about once a second. */
enum {
    DRT_OVERHEAD_START,
    DRT_OVERHEAD_END,
    DRT_OVERHEAD_FRAMES,
    DRT_OVERHEAD_TIMESTAMPS,  /* how many it had the GPU write */
    DRT_OVERHEAD_SUBMIT_NS,   /* its own time inside the program's submits */
    DRT_OVERHEAD_WORKER_NS,   /* its thread's CPU time, for the whole process */
    DRT_OVERHEAD_CLOCK_ERROR, /* in ns: how far GPU times may be off the CPU's */
};

/* What the kernel's scheduler counted for one thread over a stretch of time. */
enum {
    DRT_THREAD_START,
    DRT_THREAD_END,
    DRT_THREAD_ID,
    DRT_THREAD_NAME,
    DRT_THREAD_RUNNING_NS,
    DRT_THREAD_WAITING_NS, /* ready to run, but without a core */
};

/* A heap of memory, whose id is its number. The values here and below are in resource.h. */
enum {
    DRT_HEAP_SIZE,
    DRT_HEAP_FLAGS,
    DRT_HEAP_CLOSED, /* when the program destroyed the device */
};

/* A heap's figures when they have changed, and at least once a second while the program works. */
enum {
    DRT_HEAP_SAMPLE_TIME,
    DRT_HEAP_SAMPLE_HEAP,
    DRT_HEAP_SAMPLE_ALLOCATED, /* by the program */
    DRT_HEAP_SAMPLE_PEAK,      /* the most of that since the heap's last sample */
    DRT_HEAP_SAMPLE_USAGE,     /* these two only where the driver gives them */
    DRT_HEAP_SAMPLE_BUDGET,
};

/* An allocation, a buffer, an image or an acceleration structure. Ids start at 1. */
enum {
    DRT_RESOURCE_CREATED,
    DRT_RESOURCE_DESTROYED,
    DRT_RESOURCE_KIND,
    DRT_RESOURCE_SIZE,
    DRT_RESOURCE_HEAP,
    DRT_RESOURCE_PARENT, /* the resource that it is bound to */
    DRT_RESOURCE_OFFSET,
    DRT_RESOURCE_TYPE,
    DRT_RESOURCE_NAME,
    DRT_RESOURCE_WIDTH, /* the rest are an image's */
    DRT_RESOURCE_HEIGHT,
    DRT_RESOURCE_DEPTH,
    DRT_RESOURCE_LAYERS,
    DRT_RESOURCE_LEVELS,
    DRT_RESOURCE_SAMPLES,
};

/* The text that many resources share. */
enum {
    DRT_RESOURCE_TYPE_USAGE,
    DRT_RESOURCE_TYPE_FORMAT,
};

/* One target of a pass. For its id, see DRT_ATTACHMENT_IDS. */
enum {
    DRT_ATTACHMENT_ROLE,
    DRT_ATTACHMENT_IMAGE, /* a resource */
    DRT_ATTACHMENT_FORMAT,
    DRT_ATTACHMENT_WIDTH, /* of the level that is drawn to */
    DRT_ATTACHMENT_HEIGHT,
    DRT_ATTACHMENT_LAYERS,
    DRT_ATTACHMENT_LEVEL,
    DRT_ATTACHMENT_SAMPLES,
    DRT_ATTACHMENT_LOAD,
    DRT_ATTACHMENT_STORE,
};

/* A presented image whose time on the display is known. */
enum {
    DRT_DISPLAY_SUBMIT,  /* the last submit before it */
    DRT_DISPLAY_PRESENT, /* the start of the call */
    DRT_DISPLAY_SHOWN,
};

/* A swapchain, for as long as it presents in one mode. */
enum {
    DRT_SWAPCHAIN_START,
    DRT_SWAPCHAIN_ENDED,
    DRT_SWAPCHAIN_WIDTH,
    DRT_SWAPCHAIN_HEIGHT,
    DRT_SWAPCHAIN_MODE,
};

/* The one row, with id 0, of what else a comparison has to know of a stream. */
enum {
    DRT_SETUP_BUILD,
    DRT_SETUP_STABLE_CLOCKS, /* 1 if Drawtime or the driver held them at any time */
};

typedef struct {
    int64_t number; /* of text or a blob, its size in bytes, without any NUL */
    const void *data;
} DrtCell;

/* Start with {DRT_TABLE_..., id}. Text and blobs are borrowed. */
typedef struct {
    uint32_t table;
    uint64_t id;      /* unique within its table and stream */
    uint32_t present; /* a bit for each column that it has */
    DrtCell cells[DRT_MAX_COLUMNS];
} DrtRow;

static inline bool drt_row_has(const DrtRow *row, unsigned column)
{
    return row->present >> column & 1;
}

static inline void drt_row_set_blob(DrtRow *row, unsigned column, const void *data, int64_t size)
{
    row->present |= 1u << column;
    row->cells[column] = (DrtCell){size, data};
}

static inline void drt_row_set(DrtRow *row, unsigned column, int64_t number)
{
    drt_row_set_blob(row, column, NULL, number);
}

static inline void drt_row_set_text(DrtRow *row, unsigned column, const char *text)
{
    drt_row_set_blob(row, column, text, (int64_t)strlen(text));
}

static inline bool drt_column_is_bytes(DrtColumnType type)
{
    return type >= DRT_COLUMN_TEXT;
}

static inline bool drt_column_is_time(DrtColumnType type)
{
    return type == DRT_COLUMN_TIME || type == DRT_COLUMN_END_TIME;
}

unsigned drt_table_count_columns(DrtTableId table);

/* The body of DRT_MESSAGE_ROW: the id, the table and `present`, then for each column that it has
 * its number, followed by the bytes of text or a blob, padded to 8. */
size_t drt_row_get_packed_bytes(const DrtRow *row);
void drt_row_pack(const DrtRow *row, void *body);
/* Checks the body, and points into it. */
bool drt_row_unpack(DrtRow *row, const void *body, size_t size_bytes);
