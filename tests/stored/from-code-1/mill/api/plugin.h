#pragma once
#include PLUGIN
