#include "spank/node/frames.h"

#include "common/util/memory.h"
#include "common/util/words.h"
#include "tests/unit/unit.h"

#define THREAD(name) "  {\n    \"pid\": 7,\n    \"thread_name\": " name ",\n    \"frames\": [\n"
#define FRAME(name, file, line)                                                                    \
	"      {\n        \"name\": \"" name "\",\n        \"filename\": \"" file                  \
	"\",\n        \"module\": null,\n        \"line\": " line                                  \
	",\n        \"locals\": null\n      },\n"

static const struct {
	void (*parse)(struct list *frames, char *output);
	const char *output;
	const char *frames; /* with a | between them */
} outputs[] = {
	{ frames_from_py_spy,
	  THREAD("\"Thread-1\"") FRAME("run", "threading.py", "9") THREAD("\"MainThread\"")
		  FRAME("f", "/a/b.py", "3") FRAME("<module>", "<string>", "5") THREAD("null")
			  FRAME("other", "c.py", "1"),
	  "f (b.py:3)|<module> (<string>:5)" },
	{ frames_from_py_spy,
	  THREAD("null") FRAME("run", "a.py", "9") THREAD("null") FRAME("main", "a.py", "2"),
	  "main (a.py:2)" },
	{ frames_from_py_spy,
	  THREAD("null") FRAME("a\\\"\\n\\\"line\\\": 1,\\u001b[2J\\\\é\\u0000", "/x/y\\t.py", "3"),
	  "a\"\n\"line\": 1,\033[2J\\é? (y\t.py:3)" },
	{ frames_from_py_spy, "\"name\": \"cut\\u00", "" },
	{ frames_from_py_spy, "\"name\": \"cut\\", "" },
	{ frames_from_eu_stack,
	  "TID 22060:\n"
	  "#0  0x00007fc980eed545 poll - /usr/lib/libc.so.6\n"
	  "#1  0x00007fc980ef1e53 - /opt/libmpi.so.40\n"
	  "#2  0x00007fc980ef1e54\n"
	  "#3  0x000056524ec65aa7 void n::g<1 - 2>(char, int) - /tmp/c\n"
	  "    /tmp/a:b/c.cc:4:57\n"
	  "#10 0x000056524ec6522e main - /tmp/c\n"
	  "    c.cc:6\n",
	  "poll (libc.so.6)|?? (libmpi.so.40)|??|void n::g<1 - 2>(char, int) (c.cc:4)|main (c.cc:6)" },
	{ frames_from_gdb,
	  "[New LWP 22062]\n"
	  "0x00007fc980eed545 in poll () from target:/lib/libc.so.6\n"
	  "#0  0x00007fc980eed545 in poll () from target:/lib/libc.so.6\n"
	  "#1  0x00007fc980ef1e53 in ?? ()\n"
	  "#2  <signal handler called>\n"
	  "#3  operator() (__closure=...) at c.cc:6\n"
	  "#10 0x000056524ec65b06 in std::function<void ()>::operator()() const (this=..., a=...) at /usr/include/f.h:591\n"
	  "[Inferior 1 (process 22060) detached]\n",
	  "poll (libc.so.6)|??|<signal handler called>|operator() (c.cc:6)|std::function<void ()>::operator()() const (f.h:591)" },
	{ frames_from_gdb, "No stack.\n#", "" },
};

START_TEST(frames_have_no_address_or_directory)
{
	AUTO_FREE char *output = memory_format("%s", outputs[_i].output);
	AUTO_LIST struct list frames = { 0 };

	outputs[_i].parse(&frames, output);

	AUTO_FREE char *joined = words_join(&frames, "|");

	ck_assert_str_eq(joined, outputs[_i].frames);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	ADD_TABLE(tests, frames_have_no_address_or_directory, outputs);
}
