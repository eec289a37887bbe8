// The keys of a sweep file. The readers accept just these, and the JSON Schema is made of them.
#pragma once

namespace warpsweep {

struct Key {
  const char* name;
  // The name of one of the schema's definitions, or else the members of a schema of its own.
  const char* values;
  const char* help = "";
};

inline constexpr Key sweep_keys[] = {
    {"description", R"("type": "string")", "free text"},
    {"plugin",
     R"("anyOf": [{"type": "string", "pattern": "/|\\.(so|cu)$"}, {"$ref": "#/definitions/declaration"}])",
     "a plugin's name, a path to a .so or .cu file, or a declaration of kernels"},
    {"axes", R"("type": "object")", "every combination of these values is a point"},
    {"zip", R"("type": "array", "items": {"$ref": "#/definitions/words"})",
     "lists of axes that move together"},
    {"problems", R"("type": ["string", "array", "object"], "items": {"type": "object"})",
     "a CSV file or a list of mappings, with one problem in each row and perhaps its `weight`"},
    {"require", "words", "keep the points where all of these rules hold"},
    {"exclude", R"("type": ["array", "object"], "items": {"type": "object"})",
     "drop the points that match all keys of an entry"},
    {"sample", "sample", "a uniform sample of the valid points"},
    {"search", "search", "look for the fastest configuration of each problem"},
    {"measure", R"("type": "object", "additionalProperties": false)"},
    {"compile", "compile", "for a .cu plugin or declared kernels"},
};
inline constexpr Key range_keys[] = {
    {"from", "number"}, {"to", "number"}, {"step", "number"}, {"times", "number"}};
inline constexpr Key sample_keys[] = {{"count", "number"}, {"seed", "number"}};
inline constexpr Key search_keys[] = {
    {"points", "number", "the most points for each problem"},
    {"time", "number", "the most time for each problem, such as 5min"},
    {"seed", "number"},
    {"minimize", R"("enum": ["kernel", "total", "energy"])"},
    {"cover", "number", "also measure what `best --cover` needs to choose this many configurations"},
};
inline constexpr Key compile_keys[] = {
    {"flags", "words"},
    {"libraries", "words"},
    {"compiler", R"("enum": ["nvcc", "nvrtc"])",
     "by default, NVRTC while its machine code is the same as nvcc's"},
    {"commands", R"("type": "string")", "a compile_commands.json, from which the source's flags are taken"},
};

inline constexpr Key declaration_keys[] = {
    {"name", R"("type": "string")", "by default, that of the source or the module"},
    {"source", R"("type": "string")", "a CUDA source with plain __global__ functions"},
    {"python", R"("type": "string")", "a Python module, whose functions can be variants and fills"},
    {"extends", R"("type": "string")", "a plugin that supplies the problem and its own variants"},
    {"parameters", "parameters", "the axes that define the problem, with their defaults"},
    {"buffers", R"("type": "object", "additionalProperties": {"$ref": "#/definitions/buffer"})"},
    {"operations", "formula", "the job's arithmetic operations"},
    {"variants",
     R"("type": "object", "minProperties": 1, "additionalProperties": {"$ref": "#/definitions/variant"})"},
    {"reference", R"("type": ["string", "object"], "additionalProperties": {"type": "string"})",
     "a variant, or a file for each output"},
    {"divide", R"("type": "string")",
     "the parameter that counts independent items; it allows memory: pipelined"},
};
inline constexpr Key file_keys[] = {{"file", R"("type": "string")"}};
inline constexpr Key buffer_keys[] = {
    {"type", R"("type": "string")", "an element type, or a parameter that names one"},
    {"length", "formula", "the number of elements; by default, that of its file"},
    {"shape", "extents", "in place of length: the extent of each dimension, outermost first"},
    {"role", R"("enum": ["input", "output", "in-out", "scratch"], "default": "input")"},
    {"fill", R"("anyOf": [{"$ref": "#/definitions/formula"}, {"$ref": "#/definitions/fill"}])",
     "a number, a distribution of seeded values, a function, or a raw, .npy or FILE.npz:KEY file"},
    {"tolerance", R"("anyOf": [{"$ref": "#/definitions/tolerance"}, {"enum": ["automatic", "torch"]}])",
     "by default it is automatic, and is worked out for each element"},
    {"symbol", R"("type": "string")", "the __constant__ or __device__ variable that holds it"},
    {"pointers", R"("type": "object", "additionalProperties": {"type": "string"})",
     "for each buffer that this one points into, a file that lists those pointers"},
};
inline constexpr Key fill_keys[] = {
    {"from", "formula"},
    {"to", "formula"},
    {"mean", "formula"},
    {"deviation", "formula"},
    {"function", R"("type": "string")", "a Python function that returns the values"}};
inline constexpr Key tolerance_keys[] = {{"absolute", "number"}, {"relative", "number"}};
inline constexpr Key launch_keys[] = {
    {"kernel", R"("type": "string")", "its name; template arguments may name parameters"},
    {"arguments", R"("type": ["array", "string", "number"], "items": {"$ref": "#/definitions/argument"})",
     "buffers, null, expressions, tensor maps, and lists or mappings of a struct's members"},
    {"block", "formulas", "the block's size; plain numbers are a default that the block axis overrides"},
    {"items", "formulas", "what the grid covers"},
    {"items_per_block", "formulas", "how many items one block handles; the default is one for each thread"},
    {"grid", "formulas", "the number of blocks, instead of items"},
    {"shared", "formula", "bytes of dynamic shared memory"},
    {"defines", R"("type": "object", "additionalProperties": {"$ref": "#/definitions/text"})",
     "macros computed from the point"},
    {"cluster", "formulas", "the number of blocks in a cluster"},
    {"cooperative", "boolean", "a cooperative launch, whose grid can synchronise"},
    {"dependent", "boolean", "a programmatic dependent launch"},
};
inline constexpr Key function_keys[] = {
    {"function", R"("type": "string")", "a function of the Python module"},
    {"arguments", R"("type": ["array", "string", "number"], "items": {"$ref": "#/definitions/text"})",
     "buffers, null and expressions; the tuning parameters follow as keywords"},
    {"returns", "words", "the outputs that it returns instead of writing them"},
    {"arrays", R"("enum": ["torch", "cupy", "numpy"], "default": "torch")",
     "with numpy, it is a CPU variant"},
};
inline constexpr Key tensor_map_keys[] = {
    {"tensor_map", R"("type": "string")", "a buffer, or a pointer into one"},
    {"box", "extents", "the elements that one copy moves, outermost first"},
    {"shape", "extents", "by default, that of the buffer"},
    {"strides", "extents", "the elements between neighbours in each dimension; the last is 1"},
    {"element_strides", "extents", "a copy takes every n-th element of each dimension"},
    {"swizzle", "formula", "0, 32, 64 or 128 bytes"},
    {"interleave", "formula", "0, 16 or 32 bytes"},
    {"l2_promotion", "formula", "0, 64, 128 or 256 bytes"},
    {"oob_fill", R"("enum": ["zero", "nan"])", "what a copy reads outside the tensor"},
    {"type", R"("enum": ["tf32", "tf32_ftz", "float_ftz"])", "how a buffer of floats is read"},
};

}  // namespace warpsweep
