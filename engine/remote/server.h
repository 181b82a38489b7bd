/* The far end of a link: "drawtime serve". The main thread. */
#pragma once

/* Serves standard input and output until they end, or a signal asks it to. */
void drt_serve(void);
