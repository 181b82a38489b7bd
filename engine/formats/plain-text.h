/* Lays out headings, tables and paragraphs for a terminal. Control characters are escaped;
 * drt_append_line() adds any other line. Any thread. */
#pragma once

#include <glib.h>

/* The width to give printf, which counts bytes, for the text to take up so many columns. */
int drt_text_get_width(const char *text, int columns);

void drt_text_add_heading(GString *out, const char *heading);
/* A fact without text is left out. */
void drt_text_add_fact(GString *out, const char *label, const char *text);
/* Numbers to the right, and then text of any length. `cells` ends with NULL. */
void drt_text_add_row(GString *out, const char *const *cells, const char *text);
#define DRT_CELLS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Adds to a list that is separated by commas. */
void drt_text_add_listed(GString *list, const char *text);
/* Indented by so many columns, and wrapped at spaces. */
void drt_text_add_paragraph(GString *out, int indent, const char *text);
