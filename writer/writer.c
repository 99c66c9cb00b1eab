#include "writer/btf/encoder.h"
#include "writer/ctf/encoder.h"

bool writer_encode(const struct write_request *request, const struct family *family,
		   struct encoded *out, struct error *err)
{
	*out = (struct encoded){0};
	if (request->settings->target.format->codec == CODEC_BTF)
		return btf_encode(request, family, out, err);
	return ctf_encode(request, family, &out->bytes, err);
}
