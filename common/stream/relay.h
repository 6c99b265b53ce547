/* Carrying a byte stream both ways. */
#pragma once

#include <stdbool.h>

/*
 * Copies `input` to the socket `far`, and `far` to `output`, until either side closes. Returns true
 * if `far` closed while the near side was still there. Call it once: the process should then exit.
 */
bool relay_run(int input, int output, int far);
