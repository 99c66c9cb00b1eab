#include "writer/btf/encoder.h"

bool writer_encode_any(const struct write_request *request, const struct family *family,
		       struct encoded *out, struct error *err)
{
	*out = (struct encoded){0};
	if (request->settings->target.format->codec == CODEC_BTF)
		return btf_encode(request, family, out, err);
	return writer_encode(request, family, &out->bytes, err);
}
