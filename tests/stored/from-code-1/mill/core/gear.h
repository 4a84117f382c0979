#pragma once
#include <stddef.h>
#include "shaft.h"
typedef struct { size_t teeth; } Gear;
