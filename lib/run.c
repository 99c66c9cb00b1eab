#include "lib/run.h"

void run_begin(struct run *run, const struct client *client, struct team team, const char *output)
{
	*run = (struct run){.client = client,
			    .team = team,
			    .output = output,
			    .stats.lap_start = progress_seconds()};
	strings_init(&run->strings);
	losses_init(&run->losses, &run->strings);
}

void run_end(struct run *run)
{
	family_free(&run->family);
	merge_summary_free(&run->merged);
	losses_free(&run->losses);
	strings_free(&run->strings);
}

bool run_settle(struct run *run, struct target target, struct error *err)
{
	return run->client->settle(run->client->context, target, &run->settings, err);
}

void run_lap(struct run *run, enum stage stage)
{
	const double now = progress_seconds();

	run->stats.seconds[stage] += now - run->stats.lap_start;
	run->stats.lap_start = now;
}

bool run_warn(const struct run *run, const char *place, struct error *err)
{
	if (run->client->is_strict)
		return error_wrap(err, "%s", place);
	warn_about(&run->client->warnings, err->code, place, "%s", err->message);
	return true;
}

struct merge_request run_merge_request(struct run *run)
{
	return (struct merge_request){.settings = &run->settings,
				      .strings = &run->strings,
				      .losses = &run->losses,
				      .team = run->team};
}

struct write_request run_write_request(struct run *run)
{
	return (struct write_request){.settings = &run->settings,
				      .strings = &run->strings,
				      .losses = &run->losses,
				      .ledger = &run->merged.ledger,
				      .warnings = &run->client->warnings,
				      .team = run->team};
}

static bool review_losses(const struct run *run, const char *place, struct error *err)
{
	SCOPED loss_list losses = losses_list(&run->losses);
	return !losses.count || run->client->review(run->client->context, place, &losses, err);
}

bool run_write(struct run *run, const struct write_request *request, const char *place,
	       struct error *err)
{
	struct write_request saving = *request;
	struct encoded encoded;
	bool ok =
		writer_encode(request, &run->family, &encoded, err) || error_wrap(err, "%s", place);

	run_lap(run, STAGE_ENCODE);
	saving.distilled_base = buffer_bytes(&encoded.distilled_base);
	ok = ok && review_losses(run, place, err) &&
	     writer_save(&saving, buffer_bytes(&encoded.bytes), run->output, err);
	run_lap(run, STAGE_WRITE);
	run->stats.bytes_out = encoded.bytes.size + encoded.distilled_base.size;
	buffer_free(&encoded.bytes);
	buffer_free(&encoded.distilled_base);
	if (ok)
		run->client->finish(run->client->context, run);
	return ok;
}
