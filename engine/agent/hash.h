/* A quick 64-bit hash, the same in every run. Not for hostile input. Any thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define DRT_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t drt_hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * DRT_GOLDEN_RATIO + 1;
    return hash ^ (hash >> 29);
}

static inline uint64_t drt_hash_bytes(uint64_t hash, const void *data, size_t size_bytes)
{
    const char *bytes = data;
    size_t left_bytes = size_bytes;
    for (; left_bytes >= 8; bytes += 8, left_bytes -= 8) {
        uint64_t word;
        memcpy(&word, bytes, 8);
        hash = drt_hash_add(hash, word);
    }
    uint64_t tail = 0;
    for (size_t i = 0; i < left_bytes; i++)
        tail = tail << 8 | (uint8_t)bytes[i];
    return drt_hash_add(drt_hash_add(hash, tail), size_bytes);
}
