/** @file
 *  @brief One step of a schedule.
 */
#pragma once
#include "kiln/Schedule.h"
#include "kiln/limits.h"
