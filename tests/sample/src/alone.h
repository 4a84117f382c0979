/** @file
 *  @brief Includes nothing, and nothing includes it.
 */
#pragma once
