#include "lib/view/view.h"

#include "writer/writer.h"

bool view_convert(struct dwarf_view *view, const char *path, struct dwarf_request request,
		  const struct warning_sink *warnings, struct error *err)
{
	struct dwarf_types types = {0};
	struct encoded encoded = {0};
	struct ledger ledger = {0};
	struct losses losses;

	losses_init(&losses, request.strings);
	request.format = &format_gnu;
	request.keeps = &format_gnu.keeps;
	request.losses = &losses;
	bool ok = dwarf_types_read(&types, path, &request, err);
	const struct settings settings = {.target = types.target, .raw = true, .no_compress = true};
	const struct write_request writing = {.settings = &settings,
					      .strings = request.strings,
					      .losses = &losses,
					      .ledger = &ledger,
					      .warnings = warnings,
					      .team = {0, request.threads}};

	ok = ok && (!types.has_c || writer_encode(&writing, &types.family, &encoded, err) ||
		    error_wrap(err, "%s", path));
	view->ctf = encoded.bytes;
	view->pointer_size = types.target.pointer_size;
	loss_list lost = losses_list(&losses);

	if (lost.count && lost.items->kind == LOSS_ENUMERATOR)
		warn_about(warnings, ERROR_INPUT, path, "wide enumerators are not shown: %s",
			   lost.items->detail);
	vec_free(&lost);
	losses_free(&losses);
	dwarf_types_free(&types);
	return ok;
}
