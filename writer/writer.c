#include "writer/btf/encoder.h"
#include "writer/ctf/encoder.h"

bool writer_encode(const struct write_request *request, const struct family *family,
		   struct encoded *out, struct error *err)
{
	static bool (*const encoders[])(const struct write_request *, const struct family *,
					struct encoded *, struct error *) = {
		[CODEC_CTF] = ctf_encode, [CODEC_BTF] = btf_encode};

	*out = (struct encoded){0};
	return encoders[request->settings->target.format->codec](request, family, out, err);
}
