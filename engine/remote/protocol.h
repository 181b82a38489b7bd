/* What the two ends of a link say to each other.
 *
 * The far end speaks first, with a line of text by which the near end finds it after whatever a
 * login script printed. Then come messages, each a GVariant of its type's shape. The near end asks
 * and the far end answers, one request at a time, until a recording takes the link for good.
 *
 * Text travels as bytes, so that arguments arrive exactly as they are. Decoding trusts nothing:
 * text for people is made valid, and numbers are brought into their ranges. Any thread. */
#pragma once

#include "engine/doctor/doctor.h"
#include "engine/record/discovery.h"
#include "engine/record/mailbox.h"
#include "engine/record/survey.h"

#define DRT_GREETING_START "\ndrawtime-link "

/* What follows that start, without the newline: the version, a space and a digest of all that must
 * be the same at both ends. */
const char *drt_protocol_get_identity(void);

/* Either end takes a recording's link for dead after this long without a byte. */
#define DRT_LINK_PATIENCE_US (30 * G_TIME_SPAN_SECOND)

typedef enum {
    DRT_LINK_PING,     /* answered by itself, except in a recording */
    DRT_LINK_FORMULAS, /* the near user's, from now on; not answered */
    DRT_LINK_FAILURE,  /* in place of any answer; in a recording, its error */

    /* Each is answered by the next. */
    DRT_LINK_DISCOVER,
    DRT_LINK_PROGRAMS,
    DRT_LINK_EXAMINE,
    DRT_LINK_CHECKS,
    DRT_LINK_TRIGGER,
    DRT_LINK_TRIGGERED,
    DRT_LINK_SURVEY,
    DRT_LINK_SURVEYED,
    DRT_LINK_PLAN,
    DRT_LINK_PLANS,

    /* A recording: from the near end, */
    DRT_LINK_RECORD,
    DRT_LINK_SETTING,
    DRT_LINK_COUNTERS,
    DRT_LINK_PULL, /* a trigger, for this recording alone */
    DRT_LINK_SIGNAL,
    DRT_LINK_STOP,
    DRT_LINK_QUIT,
    /* and from the far end. A status comes after all that it speaks of. */
    DRT_LINK_CHANGES, /* see engine/session/mirror.h */
    DRT_LINK_OUTPUT,
    DRT_LINK_NOTE,
    DRT_LINK_LAUNCH, /* whenever the recorder's changes */
    DRT_LINK_STATUS,

    DRT_LINK_TYPE_COUNT
} DrtLinkType;

#define DRT_SHAPE_COUNTER "(aayxay)"
#define DRT_SHAPE_CONSTANT "(aydu)"
#define DRT_SHAPE_CATALOGUE "(a" DRT_SHAPE_COUNTER "a" DRT_SHAPE_CONSTANT ")"
#define DRT_SHAPE_DEVICE "(ayayumay" DRT_SHAPE_CATALOGUE "aay)"

extern const char *const drt_link_shapes[DRT_LINK_TYPE_COUNT];

/* Encoding gives floating references. Decoding takes a value of the right shape. */

GVariant *drt_encode_optional_text(const char *text);
char *drt_decode_optional_text(GVariant *value); /* exact, or NULL */
char *drt_decode_text(const char *bytes);        /* valid, and of bounded length */

GVariant *drt_encode_error(const GError *error);
GError *drt_decode_error(GVariant *value);

GVariant *drt_encode_programs(const GPtrArray *programs);
GPtrArray *drt_decode_programs(GVariant *value);

GVariant *drt_encode_checks(const GPtrArray *checks);
GPtrArray *drt_decode_checks(GVariant *value);

GVariant *drt_encode_status(const DrtRecorderStatus *status);
DrtRecorderStatus drt_decode_status(GVariant *value);

/* Only the limits: each end has a file and an output of its own. */
GVariant *drt_encode_options(const DrtRecorderOptions *options);
DrtRecorderOptions drt_decode_options(GVariant *value);

/* In survey-coding.c. */
GVariant *drt_encode_own_formulas(void);
void drt_adopt_formulas(GVariant *value);

GVariant *drt_encode_survey(const DrtSurvey *survey);
DrtSurvey *drt_decode_survey(GVariant *value, const char *const *variables);

GVariant *drt_encode_plans(const GArray *plans);
GArray *drt_decode_plans(GVariant *value);
