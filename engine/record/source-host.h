/* The process that runs an isolated source, and answers calls until its parent has gone. Main
 * thread. */
#pragma once

/* For main(), after drt_backends_set(). If the arguments are a host's, it never returns. */
void drt_source_host_run_if_asked(char **argv);
