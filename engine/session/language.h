/* What is stored is English, and is translated where it is shown: so a session reads the same to
 * every script, and to each person in their own language. The agents, which have no gettext, need
 * nothing more. Any thread, after drt_language_init(). */
#pragma once

#include <glib.h>
#include <locale.h>

/* Takes the user's locale, and the catalogues in this folder, which may be NULL. */
void drt_language_init(const char *folder);

/* For a stored name or description. These two give the text itself, NULL too, or else a
 * translation that lasts for ever. */
const char *drt_translate(const char *text);

/* For stored sentences, also those that were printed from a format in the catalogue. */
const char *drt_translate_message(const char *text);

void drt_translate_error(GError *error);

/* While one lasts, this thread writes English and decimal points. At its end it translates the
 * error, if there is one. */
typedef struct {
    locale_t former;
    GError **error;
} DrtEnglish;

DrtEnglish drt_english_begin(GError **error);
void drt_english_end(DrtEnglish *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DrtEnglish, drt_english_end)

#define DRT_IN_ENGLISH(error) g_auto(DrtEnglish) english G_GNUC_UNUSED = drt_english_begin(error)
