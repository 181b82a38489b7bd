/* What describes a counter, wherever it comes from. Every value is a double, and NaN is no value.
 *
 * Plain data: any thread. Sessions store these numbers: only ever append. */
#pragma once

#include <stdint.h>

typedef enum {
    DRT_UNIT_COUNT,
    DRT_UNIT_RATIO,
    DRT_UNIT_PERCENT,
    DRT_UNIT_NANOSECONDS,
    DRT_UNIT_BYTES,
    DRT_UNIT_BYTES_PER_SECOND,
    DRT_UNIT_PER_SECOND,
    DRT_UNIT_HERTZ,
    DRT_UNIT_CYCLES,
    DRT_UNIT_WATTS,
    DRT_UNIT_VOLTS,
    DRT_UNIT_AMPERES,
    DRT_UNIT_CELSIUS,
    DRT_UNIT_RPM,
    DRT_UNITS
} DrtUnit;

/* A fact about a device that formulas may use. */
typedef struct {
    const char *id;
    double value;
    DrtUnit unit;
} DrtConstant;

typedef enum {
    DRT_COUNTER_INTEGER,
    DRT_COUNTER_REAL,
} DrtCounterType;

typedef enum {
    DRT_SAMPLING_DISCRETE,  /* a value for a draw, a pass or a frame */
    DRT_SAMPLING_STREAMING, /* values over time */
} DrtSampling;

/* How the values of parts give that of the whole. */
typedef enum {
    DRT_AGGREGATE_SUM,
    DRT_AGGREGATE_MEAN,    /* a level or a rate over time, weighted by time */
    DRT_AGGREGATE_NONE,    /* a ratio whose inputs are not to be had: the whole has no value */
    DRT_AGGREGATE_FORMULA, /* derived: evaluated again from its aggregated inputs */
} DrtAggregation;

typedef enum {
    DRT_COUNTER_RAW = 1 << 0,     /* of use mainly in formulas: listed only on request */
    DRT_COUNTER_DEFAULT = 1 << 1, /* cheap, and on unless the user says otherwise */
} DrtCounterFlags;

/* A counter's fixed part. With it go an id, a name, a group and a description. An id is lower-case
 * letters, digits and "_", in parts joined by dots: "pipeline.input_vertices". */
typedef struct {
    uint8_t uuid[16];    /* the driver's; if all zero, one is made from the id */
    uint8_t unit;        /* DrtUnit */
    uint8_t type;        /* DrtCounterType */
    uint8_t sampling;    /* DrtSampling */
    uint8_t aggregation; /* DrtAggregation */
    uint32_t flags;      /* DrtCounterFlags */
} DrtCounterTraits;
