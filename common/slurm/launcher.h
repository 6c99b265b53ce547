#include "common/launcher/launcher.h"
