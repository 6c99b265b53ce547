#include "common/auth/dial.h"
