/* What the sanitizers must know about the driver and the validation layer, which are not built
 * with them. Nothing here covers the agent. Main thread. */
#pragma once

/* Keeps those libraries loaded to the end, since suppressions go by a library's name. */
void sanitizers_keep_foreign_libraries(void);
