#include "sweep/schema.hpp"

#include <nlohmann/json.hpp>

#include "model/settings.hpp"
#include "sweep/axis_types.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// What does not depend on a plugin. A number may be text, such as 2^20.
constexpr const char* common = R"({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "warpsweep sweep file",
  "type": "object",
  "patternProperties": {"^x-": {"description": "a place for anchors"}},
  "additionalProperties": false,
  "properties": {
    "description": {"type": "string", "description": "free text"},
    "plugin": {"description": "a plugin's name, a path to a .so or .cu file, or a declaration of kernels",
               "anyOf": [{"type": "string", "pattern": "/|\\.(so|cu)$"}, {"$ref": "#/definitions/declaration"}]},
    "axes": {"type": "object", "description": "every combination of these values is a point"},
    "zip": {"type": "array", "description": "lists of axes that move together",
            "items": {"type": ["array", "string"], "items": {"type": "string"}}},
    "require": {"type": ["array", "string"], "items": {"type": "string"},
                "description": "keep the points where all of these rules hold"},
    "exclude": {"type": ["array", "object"], "items": {"type": "object"},
                "description": "drop the points that match all keys of an entry"},
    "sample": {"type": ["object", "integer", "string"], "description": "a uniform sample of the valid points",
               "required": ["count"], "additionalProperties": false,
               "properties": {"count": {"$ref": "#/definitions/number"}, "seed": {"$ref": "#/definitions/number"}}},
    "search": {"type": ["object", "integer", "string"], "description": "look for the fastest configuration of each problem",
               "anyOf": [{"required": ["points"]}, {"required": ["time"]}], "additionalProperties": false,
               "properties": {"points": {"$ref": "#/definitions/number", "description": "the most points for each problem"},
                              "time": {"$ref": "#/definitions/number", "description": "the most time for each problem, such as 5min"},
                              "seed": {"$ref": "#/definitions/number"}, "minimize": {"enum": ["kernel", "total", "energy"]}}},
    "measure": {"type": "object", "additionalProperties": false},
    "compile": {"type": "object", "additionalProperties": false, "description": "for a .cu plugin or declared kernels", "properties": {
      "flags": {"type": ["array", "string"], "items": {"type": "string"}},
      "libraries": {"type": ["array", "string"], "items": {"type": "string"}}}}
  },
  "definitions": {
    "number": {"type": ["number", "string"], "pattern": "^[ (+-]*[0-9.]"},
    "text": {"type": ["string", "number", "boolean", "null"]},
    "range": {"type": "object", "required": ["from", "to"], "additionalProperties": false, "properties": {
      "from": {"$ref": "#/definitions/number"}, "to": {"$ref": "#/definitions/number"},
      "step": {"$ref": "#/definitions/number"}, "times": {"$ref": "#/definitions/number"}}},
    "numbers": {"anyOf": [{"$ref": "#/definitions/number"}, {"$ref": "#/definitions/range"}]},
    "list": {"anyOf": [{"$ref": "#/definitions/numbers"}, {"type": "array", "items": {"$ref": "#/definitions/numbers"}}]}
  }
})";

// The parts of a declared plugin. A variant has the keys of a launch too.
constexpr const char* declared = R"({
  "formula": {"type": ["number", "string", "boolean"]},
  "formulas": {"anyOf": [{"$ref": "#/definitions/formula"},
                         {"type": "array", "minItems": 1, "maxItems": 3, "items": {"$ref": "#/definitions/formula"}}]},
  "parameters": {"type": "object", "additionalProperties": {"anyOf": [
    {"$ref": "#/definitions/formula"},
    {"type": "object", "required": ["file"], "additionalProperties": false, "properties": {"file": {"type": "string"}}}]}},
  "buffer": {"type": "object", "required": ["type"], "additionalProperties": false, "properties": {
    "type": {"type": "string", "description": "an element type, or a parameter that names one"},
    "length": {"$ref": "#/definitions/formula", "description": "the number of elements; by default, that of its file"},
    "role": {"enum": ["input", "output", "in-out", "scratch"], "default": "input"},
    "fill": {"description": "a number, a range of seeded values, or a raw, .npy or FILE.npz:KEY file", "anyOf": [
      {"$ref": "#/definitions/formula"},
      {"type": "object", "required": ["from", "to"], "additionalProperties": false,
       "properties": {"from": {"$ref": "#/definitions/formula"}, "to": {"$ref": "#/definitions/formula"}}}]},
    "tolerance": {"type": "object", "additionalProperties": false,
                  "properties": {"absolute": {"$ref": "#/definitions/number"}, "relative": {"$ref": "#/definitions/number"}}},
    "symbol": {"type": "string", "description": "the __constant__ or __device__ variable that it is copied to"}}},
  "launch": {"type": "object", "additionalProperties": false, "properties": {
    "kernel": {"type": "string", "description": "its name; template arguments may name parameters"},
    "arguments": {"type": ["array", "string", "number"], "items": {"$ref": "#/definitions/text"},
                  "description": "buffers, null and expressions"},
    "block": {"$ref": "#/definitions/formulas", "description": "the block's size; plain numbers are a default that the block axis overrides"},
    "items": {"$ref": "#/definitions/formulas", "description": "what the grid covers"},
    "items_per_block": {"$ref": "#/definitions/formulas", "description": "how many items one block handles; the default is one for each thread"},
    "grid": {"$ref": "#/definitions/formulas", "description": "the number of blocks, instead of items"},
    "shared": {"$ref": "#/definitions/formula", "description": "bytes of dynamic shared memory"},
    "defines": {"type": "object", "additionalProperties": {"$ref": "#/definitions/text"},
                "description": "macros computed from the point"}}},
  "declaration": {"type": "object", "required": ["source", "variants"], "additionalProperties": false, "properties": {
    "name": {"type": "string", "description": "by default, that of the source"},
    "source": {"type": "string", "description": "a CUDA source with plain __global__ functions"},
    "extends": {"type": "string", "description": "a plugin that supplies the problem and its own variants"},
    "parameters": {"$ref": "#/definitions/parameters", "description": "the axes that define the problem, with their defaults"},
    "buffers": {"type": "object", "additionalProperties": {"$ref": "#/definitions/buffer"}},
    "operations": {"$ref": "#/definitions/formula", "description": "the job's arithmetic operations"},
    "divide": {"type": "string", "description": "the parameter that counts independent items; it allows memory: pipelined"},
    "variants": {"type": "object", "minProperties": 1, "additionalProperties": {"$ref": "#/definitions/variant"}},
    "reference": {"type": ["string", "object"], "additionalProperties": {"type": "string"},
                  "description": "a variant, or a file for each output"}}}
})";

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Json schema_of(const Setting& setting) {
  constexpr std::array types{"number", "number", "integer", "boolean", "boolean"};
  Json schema{{"type", {types.at(static_cast<std::size_t>(setting.type)), "string"}},
              {"description", setting.help}};
  const std::string usual = setting.text({});
  if (usual != "0") schema["default"] = schema["type"][0] == "boolean" ? Json::parse(usual) : Json(usual);
  if (setting.type == Setting::Type::metrics) {
    schema["type"].push_back("array");
    schema["items"] = {{"type", "string"}};
  }
  return schema;
}

Json one_value(const AxisType& axis) {
  if (axis.kind == Kind::list || axis.name == "block") return reference("list");
  if (axis.kind == Kind::integer || axis.kind == Kind::real) return reference("numbers");
  if (axis.kind != Kind::choice) return reference("text");
  // An editor's YAML reads a choice such as 16 or true as no text.
  Json choices = axis.choices;
  for (const std::string& choice : axis.choices) {
    if (const Json typed = Json::parse(choice, nullptr, false); !typed.is_discarded())
      choices.push_back(typed);
  }
  return {{"enum", choices}};
}

Json axes_of(const Descriptor& plugin) {
  Json axes{{"additionalProperties", false}, {"patternProperties", {{"^define\\.", Json::object()}}}};
  const AxisTypes types(plugin);
  for (const AxisType& axis : types.all()) {
    if (axis.kind == Kind::define) continue;
    Json& property = axes["properties"][axis.name];
    property["description"] = axis.help + (axis.unit.empty() ? "" : " (" + axis.unit + ")");
    property["anyOf"] = {one_value(axis), {{"type", "array"}, {"minItems", 1}, {"items", one_value(axis)}}};
    if (!axis.default_value.empty()) property["default"] = axis.default_value;
  }
  return axes;
}

// A sweep that names the plugin has its axes, and so have those under it that name none.
Json rule_for(const std::string& name) {
  const Json axes = reference("axes_of_" + name);
  const Json has_axes{{"properties", {{"axes", axes}, {"exclude", {{"items", axes}}}}}};
  const Json names_a_plugin{{"required", Json::array({"plugin"})}};
  Json rule{{"if", names_a_plugin}, {"then", has_axes}};
  rule["if"]["properties"]["plugin"]["const"] = name;
  rule["then"]["properties"]["sweeps"]["items"] = {{"if", names_a_plugin}, {"else", has_axes}};
  return rule;
}

}  // namespace

std::string sweep_schema(const std::vector<Descriptor>& plugins) {
  Json schema = Json::parse(common);
  Json& definitions = schema["definitions"];
  definitions.update(Json::parse(declared));
  definitions["variant"] = definitions["launch"];
  definitions["variant"]["properties"]["tuning"] = reference("parameters");
  definitions["variant"]["properties"]["launches"] = {
      {"type", "array"}, {"minItems", 1}, {"items", reference("launch")}};
  for (const Setting& setting : setting_table)
    schema["properties"]["measure"]["properties"][setting.name] = schema_of(setting);
  for (const Descriptor& plugin : plugins) {
    schema["properties"]["plugin"]["anyOf"].push_back(
        {{"const", plugin.name}, {"description", plugin.description}});
    schema["definitions"]["axes_of_" + plugin.name] = axes_of(plugin);
    schema["allOf"].push_back(rule_for(plugin.name));
  }
  Json sweep = schema;
  for (const char* key : {"$schema", "title", "definitions"}) sweep.erase(key);
  schema["properties"]["sweeps"] = {{"type", "array"},
                                    {"minItems", 1},
                                    {"items", sweep},
                                    {"description", "sweeps; the keys beside this are their defaults"}};
  return schema.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace warpsweep
