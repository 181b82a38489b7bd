/* Ids, UUIDs, and the words for units in files and scripts. Pure functions: any thread. */
#pragma once

#include "engine/wire/counter.h"

#include <stdbool.h>
#include <stddef.h>

#define DRT_UUID_TEXT_BYTES 37

/* Parts of a-z, 0-9 and "_", joined by dots, beginning with a letter; under DRT_MAX_ID_BYTES. */
bool drt_counter_id_is_valid(const char *id);

/* The prefix and then the name in lower case, with "_" for each run of other characters:
 * "hw." and "VRAM read size" give "hw.vram_read_size". It is cut to fit. */
void drt_counter_make_id(const char *prefix, const char *name, char *id, size_t id_bytes);

/* The same for an id on every machine and in every version. */
void drt_uuid_from_id(const char *id, uint8_t uuid[16]);
void drt_uuid_format(const uint8_t uuid[16], char text[DRT_UUID_TEXT_BYTES]);

const char *drt_unit_name(DrtUnit unit);                      /* "bytes_per_second" */
const char *drt_counter_type_name(DrtCounterType type);       /* "integer" */
const char *drt_sampling_name(DrtSampling sampling);          /* "discrete" */
const char *drt_aggregation_name(DrtAggregation aggregation); /* "sum" */
