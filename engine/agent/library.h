/* Keeps a library in the process for good, whoever closes it. Any thread. */
#pragma once

/* The one that holds this address. */
void drt_library_pin(const void *address);
