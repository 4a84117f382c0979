#pragma once
void trace(void);
