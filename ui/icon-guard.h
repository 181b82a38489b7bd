/* GTK's cache of icons holds no references, and its loading threads may drop an icon's last one.
 * A look-up at that moment gets an icon that is being freed. This leaves the freeing to the thread
 * that looks them up. */
#pragma once

/* On the main thread, before any window is made. */
void drt_guard_icons(void);
