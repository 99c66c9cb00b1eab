#include "tools/ctfcc/gather.h"

#include "tools/ctfcc/types.h"
#include "writer/file/output_file.h"

/* The merger takes paths, so what is no file of its own goes into a library made for it. */
struct gathering {
	struct launch *launch;
	VEC(const char *) paths;
	struct output_file library;
	const char *library_path;
};

static bool add_bytes(struct gathering *gathering, const char *name, struct bytes bytes,
		      struct error *err)
{
	static const char magic[] = "!<arch>\n";
	struct output_file *library = &gathering->library;

	if (!gathering->library_path) {
		const char *path = scratch_path(&gathering->launch->scratch, "taken.a");

		if (!output_open(library,
				 (struct output_request){path, CONTENT_LIBRARY, NULL, true}, err))
			return false;
		output_write(library, (struct bytes){(const uint8_t *)magic, sizeof magic - 1});
		gathering->library_path = path;
		vec_push(&gathering->paths, path);
	}
	/* BSD's form, in which a long name comes before the content. */
	SCOPED char *header =
		text_format("#1/%-45zu%-10zu`\n%s", strlen(name), strlen(name) + bytes.size, name);

	output_write(library, (struct bytes){(const uint8_t *)header, strlen(header)});
	output_write(library, bytes);
	output_pad_to(library, align_up(library->size, 2));
	return true;
}

/* `bytes` is empty for a file of its own. Messages are about `name`. */
static bool add_converted(struct gathering *gathering, const char *name, const char *path,
			  struct bytes bytes, struct error *err)
{
	struct file whole = {0};
	struct buffer copy = {0};

	if (!bytes.size && !file_open(&whole, path, err))
		return false;
	struct file file = file_borrow(name, bytes.size ? bytes : whole.bytes);
	const bool ok = types_extract(gathering->launch, &file, &copy, err) &&
			(!copy.size || add_bytes(gathering, name, buffer_bytes(&copy), err));

	buffer_free(&copy);
	file_close(&whole);
	return ok;
}

static bool add_object(struct gathering *gathering, const struct taken_object *object,
		       struct error *err)
{
	if (object->facts.has_ctf && object->bytes.size)
		return add_bytes(gathering, object->name, object->bytes, err);
	if (object->facts.has_ctf)
		vec_push(&gathering->paths, object->name);
	else if (object->facts.has_dwarf &&
		 !add_converted(gathering, object->name, object->name, object->bytes, err)) {
		/* The others' types are still worth having. */
		if (gathering->launch->options.strict)
			return false;
		launch_complain(gathering->launch, object->name, err);
	}
	return true;
}

/* Nobody who builds a program can do anything about the C library's objects. */
static bool is_missed(const struct taken_object *object)
{
	return object->facts.is_c && !object->facts.has_dwarf && !object->facts.is_lto &&
	       !object->is_doubtful && !word_is(object->name, "/usr/lib* /lib* /usr/bin/../lib*");
}

static bool check_for_gaps(struct launch *launch, const struct taken *taken, struct error *err)
{
	const char *output = launch->invocation.output, *first = NULL;
	uint32_t count = 0;

	EACH (object, &taken->objects)
		if (is_missed(object) && !count++)
			first = object->name;
	if (!count || launch->allow_missing)
		return true;
	SCOPED char *others = text_format(" and %u more have", count - 1);

	error_format(err, "%s: %s%s neither CTF nor DWARF; compile with ctfcc, or give it -m",
		     output, first, count > 1 ? others : " has");
	if (launch->options.strict)
		return false;
	launch_complain(launch, output, err);
	return true;
}

static bool merge(const struct gathering *gathering, struct product product, const char *twin,
		  struct error *err)
{
	const char *output = product.path;

	if (twin)
		product.path = twin;
	return types_merge(gathering->launch, product, gathering->paths.items,
			   gathering->paths.count, err) &&
	       (!twin || types_copy(gathering->launch, twin, output, err));
}

bool gather_types(struct launch *launch, const struct taken *taken, const char *witness,
		  const char *twin, struct error *err)
{
	const char *output = launch->invocation.output;
	const struct product product = {
		output, launch->invocation.is_partial ? FOR_MERGING : FOR_READERS, false};
	struct gathering gathering = {.launch = launch};
	struct error unwritten;
	bool ok = check_for_gaps(launch, taken, err);

	EACH (object, &taken->objects)
		if (ok && !object->is_doubtful &&
		    !(witness && (object->facts.has_dwarf || object->facts.is_lto)))
			ok = add_object(&gathering, object, err);
	if (ok && witness == output && !gathering.paths.count)
		return types_convert(launch, product, err);
	ok = ok && (!witness || add_converted(&gathering, output, witness, (struct bytes){0}, err));
	if (gathering.library_path)
		ok = output_finish(&gathering.library, ok ? err : &unwritten) && ok;
	ok = ok && (!gathering.paths.count || merge(&gathering, product, twin, err));
	vec_free(&gathering.paths);
	return ok;
}
