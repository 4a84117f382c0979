#pragma once
#include "gear.h"
int shaft(void);
