/* A shader's text in colour, with a bar to find in it. A long text comes in over several frames.
 *
 * Main thread. */
#pragma once

#include "ui/code-layout.h"

#include <adwaita.h>

#define DRT_TYPE_CODE_VIEW (drt_code_view_get_type())
G_DECLARE_FINAL_TYPE(DrtCodeView, drt_code_view, DRT, CODE_VIEW, AdwBin)

/* Takes the layout. What is being searched for is found in it too. */
void drt_code_view_set_layout(DrtCodeView *self, DrtCodeLayout *layout);

/* Opens the bar, with this text unless it is NULL. Only then does the bar take the keyboard. */
void drt_code_view_search(DrtCodeView *self, const char *text);
