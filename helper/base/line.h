#include "common/stream/line.h"
