/* The boundary between warpsweep and a plugin. C++ plugins use plugin.hpp, which is built on it.
 *
 * A plugin is a shared library that exports warpsweep_entry(). It says what its job is; the host owns
 * every buffer, checks the outputs and takes the times.
 *
 * Growth. A struct whose size is passed along (plugin, call, parameter, buffer, variant) only ever gains
 * fields at its end, and zero in a new field keeps the old meaning. The other structs never change.
 *
 * Threads. The host calls a plugin from one thread. No exception may cross the boundary.
 */
#ifndef WARPSWEEP_ABI_H
#define WARPSWEEP_ABI_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this file is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WARPSWEEP_ABI_VERSION 1
#define WARPSWEEP_EXPORT __attribute__((visibility("default")))

/* What every step returns. Say why with call->say before returning anything but WARPSWEEP_OK. */
enum {
  WARPSWEEP_OK = 0,
  WARPSWEEP_SKIP = 1,  /* Cannot run this point. From a reference or check: cannot judge it. */
  WARPSWEEP_WRONG = 2, /* From check: the outputs are wrong. */
  WARPSWEEP_FAIL = 3   /* An error. From resolve: the sweep file is refused. */
};

/* ---- Description ---- */

enum {
  WARPSWEEP_INTEGER = 0,
  WARPSWEEP_REAL = 1,
  WARPSWEEP_CHOICE = 2,
  WARPSWEEP_TEXT = 3,
  WARPSWEEP_LIST = 4,  /* Of integers. */
  WARPSWEEP_FILE = 5,  /* Its contents are part of the problem. */
  WARPSWEEP_DEFINE = 6 /* A macro of the source. It never has a value in a call. */
};

enum {
  WARPSWEEP_TUNING = 1,  /* Leaves the right answer alone. Only prepare and launch see its value. */
  WARPSWEEP_DERIVED = 2, /* resolve may set or clear it. */
  WARPSWEEP_LENGTH = 4,  /* It sizes a buffer, so `warpsweep check` varies it. */
  /* It counts independent items, so `memory: pipelined` may cut the job into chunks. Each chunk is prepared
   * and launched with a call of its own, in which this parameter is the chunk's number of items and each
   * buffer that divides is the chunk's part. At most one parameter has this flag. */
  WARPSWEEP_DIVIDES = 8
};

/* An integer parameter named "size" is the built-in size axis. */
typedef struct warpsweep_parameter {
  const char* name;
  const char* help; /* This and the other strings may be NULL. */
  const char* unit;
  uint32_t kind;
  uint32_t flags;
  const char* fallback; /* The default and the range, spelt as in a sweep file. */
  const char* minimum;
  const char* maximum;
  const char* choices;  /* Separated by spaces. */
  const char* variants; /* Those that a tuning parameter affects, separated by spaces. NULL: all. */
} warpsweep_parameter;

enum {
  WARPSWEEP_U8 = 0,
  WARPSWEEP_U16 = 1,
  WARPSWEEP_U32 = 2,
  WARPSWEEP_U64 = 3,
  WARPSWEEP_I8 = 4,
  WARPSWEEP_I16 = 5,
  WARPSWEEP_I32 = 6,
  WARPSWEEP_I64 = 7,
  WARPSWEEP_F16 = 8,
  WARPSWEEP_BF16 = 9,
  WARPSWEEP_F32 = 10,
  WARPSWEEP_F64 = 11,
  WARPSWEEP_F8_E4M3 = 12,
  WARPSWEEP_F8_E5M2 = 13
};

/* The type of a vector of 1 to 4 such elements: WARPSWEEP_VECTOR(WARPSWEEP_F32, 4) is float4, and a complex
 * number is a vector of two. Lengths then count vectors, and each component is checked by itself. */
#define WARPSWEEP_VECTOR(type, lanes) ((type) + 256 * ((lanes) - 1))

enum { WARPSWEEP_ABSENT = 0, WARPSWEEP_INPUT = 1, WARPSWEEP_OUTPUT = 2, WARPSWEEP_IN_OUT = 3 };

typedef struct warpsweep_buffer {
  const char* name;
  uint32_t type;
  uint32_t role;
  /* An element is right if |actual - expected| <= absolute + relative * |expected|. */
  double absolute;
  double relative;
  /* NULL, or a file parameter. If it is set, the host reads the buffer from that raw or NumPy file, cut or
   * repeated to the buffer's length. The file of an output holds its expected values. */
  const char* file;
  /* NULL, or a WARPSWEEP_U64 output whose first element says how many elements of this one are used. */
  const char* used;
  /* Non-zero for a small control buffer: it is in device memory in every mode, and no copy of it is timed. */
  uint64_t resident;
  /* Zero if every chunk sees the whole buffer. Otherwise the buffer divides with the items: it has the same
   * number of elements for each group of so many items. That is 1, or 32 for bits that are packed in words.
   */
  uint64_t group_items;
  /* Non-zero if the host is to work out a tolerance for each element, in place of `absolute` and `relative`.
   * It then also runs the reference on inputs that it has changed a little. */
  uint64_t automatic_tolerance;
} warpsweep_buffer;

enum { WARPSWEEP_GPU = 0, WARPSWEEP_CPU = 1 };

typedef struct warpsweep_variant {
  const char* name;
  const char* help;
  uint32_t processor;
  uint32_t block_dimensions; /* 1 to 3, or 0 if the variant chooses its own block. */
  uint32_t block[3];         /* The default. Zero stands for 1. */
  uint32_t reserved;
  const char* any_order; /* Outputs whose elements may come in any order, separated by spaces. */
} warpsweep_variant;

/* ---- Calls ---- */

typedef struct warpsweep_value {
  uint64_t is_set;
  int64_t integer; /* Also the index of a choice. */
  double real;
  const void* data; /* Text, a choice or a path, with a NUL after it; or the int64_t of a list. */
  uint64_t length;
} warpsweep_value;

typedef struct warpsweep_array {
  void* data;      /* Aligned to 256 bytes. NULL where the step has no use for it. */
  uint64_t length; /* In elements. */
  uint64_t role;
  /* The fewest bytes that the job reads from and writes to this buffer. Negative: all of it, once. */
  double bytes_read;
  double bytes_written;
} warpsweep_array;

/* The host owns a call and all that it points to. They last until the step returns; the call given to
 * prepare is also given to each launch, and lasts until release returns. */
typedef struct warpsweep_call {
  uint64_t struct_size;
  void* host;              /* The host's own. */
  warpsweep_value* values; /* One for each parameter, in the plugin's order. */
  warpsweep_array* arrays; /* One for each buffer. */
  uint64_t seed;           /* Zero during resolve. */
  double items;            /* The job's size for items_per_s. Starts as `size`. Zero: none. */
  double operations;       /* For gflop_per_s. Zero: none. */

  uint32_t variant; /* Index into the plugin's variants, from prepare on. */
  uint32_t block[3];
  void* stream;             /* A cudaStream_t for all GPU work, or NULL on the CPU. */
  uint32_t multiprocessors; /* Of the GPU. */
  uint32_t threads;         /* That parallel_for uses. */
  void* state;              /* The plugin's own, from prepare to release. */

  /* Gives the answer, or the reason for a status. The host copies the text. */
  void (*say)(struct warpsweep_call* call, const char* text, uint64_t length);
  /* Runs body on disjoint ranges that cover [0, count), on all cores, and waits. Each range but the last
   * is a multiple of grain long. */
  void (*parallel_for)(uint64_t count, uint64_t grain, void (*body)(void* data, uint64_t begin, uint64_t end),
                       void* data);
  /* During prepare and gpu_reference: uninitialised memory where the variant runs, freed by the host. NULL
   * if there is no room; the host has then said why, and the step should return WARPSWEEP_SKIP. */
  void* (*scratch)(struct warpsweep_call* call, uint64_t bytes);

  /* In a pipelined job, the index of this chunk's first item; otherwise zero. Older hosts lack this field, so
   * check struct_size before reading it. */
  uint64_t first_item;
  /* One for each buffer, and zero at first. If resolve leaves a buffer with its file's length although the
   * job needs fewer elements, it stores their number here. Check struct_size for this field too. */
  uint64_t* needed_lengths;
} warpsweep_call;

typedef int32_t (*warpsweep_step)(warpsweep_call* call);

/* The kinds of a kernel's preference between L1 and shared memory. */
enum { WARPSWEEP_CARVEOUT = 0, WARPSWEEP_CACHE_CONFIG = 1 };

/* The plugin owns this table and all that it points to, for as long as it is loaded. Steps are listed in
 * the order of their calls. Only launch is required. */
typedef struct warpsweep_plugin {
  uint32_t abi_version; /* WARPSWEEP_ABI_VERSION */
  uint32_t struct_size; /* sizeof(warpsweep_plugin) */
  const char* name;
  const char* description;

  const warpsweep_parameter* parameters;
  uint32_t parameter_count;
  uint32_t parameter_size; /* sizeof(warpsweep_parameter) */
  const warpsweep_buffer* buffers;
  uint32_t buffer_count;
  uint32_t buffer_size; /* sizeof(warpsweep_buffer) */
  const warpsweep_variant* variants;
  uint32_t variant_count;
  uint32_t variant_size; /* sizeof(warpsweep_variant) */

  /* Sets the arrays' lengths and roles, the job's size and derived values, or refuses the values. A length
   * starts as its file's, else as `size`. Must not use the GPU. It is called again with the values that it
   * derived, and must then agree with itself. */
  warpsweep_step resolve;
  /* Writes the inputs, which are zeroed host memory or hold their file. May change outputs' lengths. */
  warpsweep_step fill;
  /* Writes the right outputs, which start zeroed. gpu_reference gets device memory and a stream, and is
   * preferred if there is a GPU. */
  warpsweep_step reference;
  warpsweep_step gpu_reference;
  /* Sets up one point: scratch, library handles, call->state. Not timed. */
  warpsweep_step prepare;
  /* Does the job, in the arrays and on call->stream. Timed, and called many times, once under stream
   * capture. The plugin must check for CUDA errors itself, since it has its own copy of the CUDA runtime,
   * whose last error the host cannot see. */
  warpsweep_step launch;
  /* Judges outputs, copied to the host, for which no reference was given. */
  warpsweep_step check;
  /* Says a short text about the outputs, which are on the host. */
  warpsweep_step answer;
  /* Frees call->state. Called once after each prepare, whatever that returned. */
  warpsweep_step release;

  /* Returns a CUfunction whose carve-out or cache configuration the plugin has set and not yet reported,
   * and says which of the two in `kind`. Returns null when none is left. The host calls it between steps, to
   * keep one point's preferences from reaching another. */
  void* (*take_preference)(int32_t* kind);
} warpsweep_plugin;

/* The one symbol that a plugin exports. Must not use the GPU. */
WARPSWEEP_EXPORT const warpsweep_plugin* warpsweep_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
