#include "engine/record/near-matches.h"

#include <glib.h>

#define MATCHES 3

typedef struct {
    const char *id;
    size_t distance;
} Match;

/* How many characters must be added, dropped or changed. Both are under DRT_MAX_ID_BYTES. */
static size_t count_edits(const char *a, const char *b)
{
    const size_t length = strlen(b);
    size_t row[DRT_MAX_ID_BYTES];
    for (size_t j = 0; j < DRT_MAX_ID_BYTES; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static void consider(Match *best, const char *word, const char *id)
{
    const size_t most_edits = 1 + strlen(word) / 6;
    const char *dot = strrchr(id, '.');
    size_t distance = MIN(count_edits(word, id), count_edits(word, dot ? dot + 1 : id));
    if (distance > most_edits && !strstr(id, word))
        return;

    Match match = {id, distance};
    for (int i = 0; i < MATCHES && match.id; i++) {
        if (!best[i].id || match.distance < best[i].distance) {
            const Match displaced = best[i];
            best[i] = match;
            match = displaced;
        }
    }
}

char *drt_dup_near_matches(const DrtCatalogue *catalogue, const char *word)
{
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(word, -1), " -", '_');
    if (strlen(plain) >= DRT_MAX_ID_BYTES)
        return NULL;

    Match best[MATCHES] = {0};
    uint32_t set_count = 0;
    const DrtCounterSet *sets = drt_catalogue_get_sets(catalogue, &set_count);
    for (uint32_t i = 0; i < drt_catalogue_get_count(catalogue); i++)
        consider(best, plain, drt_catalogue_get(catalogue, i)->id);
    for (uint32_t i = 0; i < set_count; i++)
        consider(best, plain, sets[i].id);
    return best[0].id ? g_strjoin(", ", best[0].id, best[1].id, best[2].id, NULL) : NULL;
}
