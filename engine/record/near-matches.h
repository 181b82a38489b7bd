/* What a user may have meant by a word that is no counter or set. Any thread. */
#pragma once

#include "engine/counters/catalogue.h"

/* Up to three ids, the nearest first, separated by commas; or NULL. */
char *drt_dup_near_matches(const DrtCatalogue *catalogue, const char *word);
