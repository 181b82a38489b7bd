#include "engine/counters/naming.h"

#include "engine/counters/private.h"

#include <stdio.h>

bool drt_counter_id_is_valid(const char *id)
{
    if (*id < 'a' || *id > 'z' || strnlen(id, DRT_MAX_ID_BYTES) == DRT_MAX_ID_BYTES)
        return false;
    for (; *id; id++) {
        if (*id == '.' ? !drt_is_word(id[1]) : !drt_is_word(*id) || *id != drt_to_lower(*id))
            return false;
    }
    return true;
}

void drt_counter_make_id(const char *prefix, const char *name, char *id, size_t id_bytes)
{
    snprintf(id, id_bytes, "%s", prefix);
    size_t start = strlen(id);
    size_t length = start;
    bool parted = false;
    for (; *name && length + 1 + parted < id_bytes; name++) {
        if (!drt_is_word(*name) || *name == '_') {
            parted = length > start;
            continue;
        }
        if (parted)
            id[length++] = '_';
        id[length++] = drt_to_lower(*name);
        parted = false;
    }
    id[length] = '\0';
}

void drt_uuid_from_id(const char *id, uint8_t uuid[16])
{
    const uint64_t halves[] = {drt_hash_text(1, id), drt_hash_text(2, id)};
    for (unsigned i = 0; i < 16; i++)
        uuid[i] = (uint8_t)(halves[i / 8] >> i % 8 * 8);
    uuid[6] = (uuid[6] & 0x0f) | 0x80; /* version 8, which leaves the hash to its maker */
    uuid[8] = (uuid[8] & 0x3f) | 0x80;
}

void drt_uuid_format(const uint8_t uuid[16], char text[DRT_UUID_TEXT_BYTES])
{
    for (unsigned i = 0; i < 16; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid[i]);
}

const char *drt_counter_type_name(DrtCounterType type)
{
    return type == DRT_COUNTER_INTEGER ? "integer" : "real";
}

const char *drt_sampling_name(DrtSampling sampling)
{
    return sampling == DRT_SAMPLING_DISCRETE ? "discrete" : "streaming";
}

const char *drt_aggregation_name(DrtAggregation aggregation)
{
    static const char *const names[] = {"sum", "mean", "none", "formula"};
    return names[aggregation <= DRT_AGGREGATE_FORMULA ? aggregation : DRT_AGGREGATE_NONE];
}
