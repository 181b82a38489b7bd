/* Gets the agents into the programs that inherit an environment. Any thread. */
#pragma once

#include "engine/record/apis.h"

/* In a folder beside an agent's library: a link to the right copy for each name that the dynamic
 * linker may give the processor, so that one entry of a list serves 32-bit programs too. */
#define DRT_PLATFORMS_FOLDER "platforms"

/* Whether the environment asks for this API's agent, and the agent is there. */
gboolean drt_entry_is_wanted(const DrtApi *api, GStrv environment);

/* The folder for DRT_ENTRY_MANIFEST, else the library. */
char *drt_entry_dup_agent(const DrtApi *api, GError **error);

/* What to put first in the API's list, for the agent or a copy of it. */
char *drt_entry_dup_item(const DrtApi *api, const char *agent);

/* Takes the environment, and returns it with every wanted agent set up; or NULL. */
GStrv drt_entry_set_up(GStrv environment, GError **error);
/* The same for the stand-ins of loaders that would keep an agent out of this program. */
GStrv drt_entry_add_stand_ins(GStrv environment, const char *program);
