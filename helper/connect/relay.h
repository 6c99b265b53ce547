#include "common/stream/relay.h"
