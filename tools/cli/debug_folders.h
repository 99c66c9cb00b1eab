#pragma once

/* Where debuginfod's clients, such as gdb, keep what they fetch, or NULL. The caller frees it. */
char *find_debuginfod_cache(void);
