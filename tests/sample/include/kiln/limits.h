/** @file
 *  @brief Safe temperatures.
 */
#pragma once
