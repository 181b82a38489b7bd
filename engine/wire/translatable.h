/* Marks text for translation in code that has no gettext. The text stays English there, and in
 * sessions; engine/session/language.h translates it where it is shown. */
#pragma once

#define N_(String) (String)
