/* What converting and merging share: the making of one output, on behalf of a client. */
#pragma once

#include "common/base/progress.h"
#include "merge/merger.h"
#include "writer/writer.h"

struct run;

/* The caller's part in a run. The drivers print nothing, and know no option. */
struct client {
	const void *context;
	/* Gives the settings for an output. `target` is what its inputs suggest. */
	bool (*settle)(const void *context, struct target target, struct settings *settings,
		       struct error *err);
	/* Sees what would be lost, before anything is written, and may refuse it. */
	bool (*review)(const void *context, const char *path, const loss_list *losses,
		       struct error *err);
	/* Is called once an output has been written. */
	void (*finish)(const void *context, struct run *run);
	struct warning_sink warnings;
	const struct progress *progress; /* may be NULL */
	bool is_strict;			 /* see run_warn() */
};

enum stage { STAGE_OPEN, STAGE_READ, STAGE_MERGE, STAGE_ENCODE, STAGE_WRITE, STAGE_COUNT };

struct stats {
	double seconds[STAGE_COUNT];
	double lap_start;
	_Atomic uint64_t bytes_in;
	uint64_t bytes_out;
	_Atomic uint32_t other_units; /* not C, and so passed over */
};

/* It must not move. */
struct run {
	const struct client *client;
	struct team team;
	const char *output;
	struct strings strings;
	struct losses losses;
	struct settings settings;
	struct stats stats;
	struct merge_summary merged;
	struct family family;
};

void run_begin(struct run *run, const struct client *client, struct team team, const char *output);
void run_end(struct run *run);

/* Asks the client for the settings. */
bool run_settle(struct run *run, struct target target, struct error *err);
/* Charges the time since the last call to `stage`. */
void run_lap(struct run *run, enum stage stage);
/* Says that `err` is wrong with `place`: as a warning, or for a strict client by failing. */
bool run_warn(const struct run *run, const char *place, struct error *err);

/* A request with the run's own fields set. */
struct merge_request run_merge_request(struct run *run);
struct write_request run_write_request(struct run *run);

/* Encodes the family, has its losses reviewed, and saves it. Messages are about `place`. */
bool run_write(struct run *run, const struct write_request *request, const char *place,
	       struct error *err);
