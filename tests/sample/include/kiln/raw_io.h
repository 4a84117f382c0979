#pragma once
#ifndef KILN_RAW_IO
#define KILN_RAW_IO
#include "kiln/limits.h"
#ifdef KILN_NEVER_DEFINED
#include "kiln/Oven.h"
#endif
/*
#include "kiln/Step.h"
*/
#include <cstdio>
#endif
