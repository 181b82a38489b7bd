/* The header of a session: the recording's controls, the page switcher and the notes. It works
 * through the session page's actions. Main thread. */
#pragma once

#include "ui/pages.h"

#define DRT_TYPE_SESSION_HEADER (drt_session_header_get_type())
G_DECLARE_FINAL_TYPE(DrtSessionHeader, drt_session_header, DRT, SESSION_HEADER, DrtPane)

void drt_session_header_set_page(DrtSessionHeader *self, const DrtPage *page);
