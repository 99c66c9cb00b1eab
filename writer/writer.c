#include <inttypes.h>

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

void writer_put_fingerprint(struct buffer *strings, uint64_t fingerprint)
{
	SCOPED char *text = text_format(FINGERPRINT_PREFIX "%016" PRIx64, fingerprint);

	buffer_append(strings, text, strlen(text) + 1);
}
