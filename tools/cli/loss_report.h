#pragma once

#include "common/model/losses.h"

/*
 * Prints one summary warning about `path`, after each loss unless it is to name the option that
 * would list them. If `strict`, the summary is an error instead. The list is not empty.
 */
bool report_losses(const loss_list *losses, const char *path, const char *listing_option,
		   bool strict, struct error *err);
