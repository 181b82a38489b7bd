/* The targets outside the profiled program, and what they share. Main thread. */
#pragma once

#include "engine/counters/catalogue.h"
#include "engine/session/session.h"
#include "tests/fuzz/fuzz.h"

extern const FuzzTarget fuzz_messages, fuzz_link, fuzz_blobs, fuzz_session, fuzz_formulas,
    fuzz_mangohud, fuzz_presentmon, fuzz_vulkanprofiler, fuzz_sensors, fuzz_oa_sets,
    fuzz_oa_recording, fuzz_rgp, fuzz_sqtt;

/* Does what the window and the verbs would. Returns the first error. */
GError *fuzz_read_session(DrtSession *session);

/* Imports the bytes, from a file of that name. What that makes must not be a damaged session. */
bool fuzz_import(const char *name, const uint8_t *bytes, size_t size_bytes);

/* Sessions with something in each table, made on the first call. */
#define FUZZ_SAMPLE_COUNT 5
const char *fuzz_get_sample(unsigned number);

/* Each derived counter, over extreme values. */
void fuzz_evaluate(const DrtCatalogue *catalogue);

void fuzz_record_messages(const char *path);
GByteArray *fuzz_make_rgp(int layout);
