/* How devssh-node tells a server of one node's use: it prints the mark, and then the numbers. */
#pragma once

#include "usage.h"

#define IDLE_VERB "idle"
#define IDLE_MARK "devssh-idle-1"
enum { ANSWER_NODE, ANSWER_LOGIN_AGO, ANSWER_AWAITS_DEVICE, ANSWER_USAGE };
#define ANSWER_COUNT (ANSWER_USAGE + USAGE_COUNT)
