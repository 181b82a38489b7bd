/* Counter values in two columns of a blob: a code for each, and the bytes of those that are not
 * whole. Nothing is rounded.
 *
 * Private to engine/session. Any thread. */
#pragma once

#include "engine/session/columns.h"

#include <math.h>

enum {
    DRT_CODE_NONE,
    DRT_CODE_FLOAT,
    DRT_CODE_DOUBLE,
    DRT_CODE_ZERO
};

static inline void drt_put_value(uint8_t **codes, uint8_t **reals, double value)
{
    if (value >= 0 && value < 0x1p62 && value == (double)(int64_t)value) {
        drt_put_unsigned(codes, (int64_t)value + DRT_CODE_ZERO);
    } else if (!isfinite(value)) {
        *(*codes)++ = DRT_CODE_NONE;
    } else {
        /* A float's double ends in three bytes of zeros. */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        bool is_short = !(bits & 0xffffff);
        *(*codes)++ = is_short ? DRT_CODE_FLOAT : DRT_CODE_DOUBLE;
        for (unsigned byte = is_short ? 3 : 0; byte < 8; byte++)
            *(*reals)++ = (uint8_t)(bits >> byte * 8);
    }
}

static inline double drt_take_value(DrtBlobColumn *codes, DrtBlobColumn *reals)
{
    uint64_t code = drt_take_unsigned(codes);
    if (code >= DRT_CODE_ZERO)
        return (double)(int64_t)(code - DRT_CODE_ZERO);
    if (code == DRT_CODE_NONE)
        return NAN;
    uint64_t bits = 0;
    for (unsigned byte = code == DRT_CODE_FLOAT ? 3 : 0; byte < 8; byte++)
        bits |= (uint64_t)drt_take_byte(reals) << byte * 8;
    double value;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : NAN;
}
