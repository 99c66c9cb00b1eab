#pragma once

#include "common/model/losses.h"

/*
 * Prints one summary warning about `path`, after each loss if `verbose`. If `strict`, the summary
 * is an error instead. The list is not empty.
 */
bool report_losses(const loss_list *losses, const char *path, bool verbose, bool strict,
		   struct error *err);
