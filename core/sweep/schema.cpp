#include "sweep/schema.hpp"

#include <nlohmann/json.hpp>

#include "model/settings.hpp"
#include "sweep/axis_types.hpp"
#include "sweep/key_tables.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

// The kinds of value that keys share. A number may be text, such as 2^20.
constexpr const char* common_values = R"({
  "number": {"type": ["number", "string"], "pattern": "^[ (+-]*[0-9.]"},
  "text": {"type": ["string", "number", "boolean", "null"]},
  "words": {"type": ["array", "string"], "items": {"type": "string"}},
  "numbers": {"anyOf": [{"$ref": "#/definitions/number"}, {"$ref": "#/definitions/range"}]},
  "list": {"anyOf": [{"$ref": "#/definitions/numbers"}, {"type": "array", "items": {"$ref": "#/definitions/numbers"}}]},
  "formula": {"type": ["number", "string", "boolean"]},
  "formulas": {"anyOf": [{"$ref": "#/definitions/formula"},
                         {"type": "array", "minItems": 1, "maxItems": 3, "items": {"$ref": "#/definitions/formula"}}]},
  "extents": {"type": ["array", "number", "string"], "minItems": 1, "items": {"$ref": "#/definitions/formula"}},
  "boolean": {"type": ["boolean", "string"]},
  "argument": {"if": {"type": "object", "required": ["tensor_map"], "properties": {"tensor_map": {"type": "string"}}},
               "then": {"$ref": "#/definitions/tensor_map"},
               "else": {"items": {"$ref": "#/definitions/argument"},
                        "additionalProperties": {"$ref": "#/definitions/argument"}}},
  "parameters": {"type": "object",
                 "additionalProperties": {"anyOf": [{"$ref": "#/definitions/formula"}, {"$ref": "#/definitions/file"}]}}
})";

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Json mapping_of(std::span<const Key> keys, const Strings& required = {}) {
  Json mapping{{"type", "object"}, {"additionalProperties", false}};
  if (!required.empty()) mapping["required"] = required;
  for (const auto& [name, own, help] : keys) {
    Json& property = mapping["properties"][name] =
        is_identifier(own) ? reference(own) : Json::parse(fmt::format("{{{}}}", own));
    if (*help != 0) property["description"] = help;
  }
  return mapping;
}

Json shared_definitions() {
  Json all = Json::parse(common_values);
  all.update(Json{{"range", mapping_of(range_keys, {"from", "to"})},
                  {"sample", mapping_of(sample_keys, {"count"})},
                  {"search", mapping_of(search_keys)},
                  {"compile", mapping_of(compile_keys)},
                  {"declaration", mapping_of(declaration_keys, {"variants"})},
                  {"file", mapping_of(file_keys, {"file"})},
                  {"buffer", mapping_of(buffer_keys, {"type"})},
                  {"fill", mapping_of(fill_keys)},
                  {"tensor_map", mapping_of(tensor_map_keys, {"tensor_map", "box"})},
                  {"tolerance", mapping_of(tolerance_keys)},
                  {"launch", mapping_of(launch_keys)},
                  {"kernels", mapping_of(launch_keys)},
                  {"function", mapping_of(function_keys)}});
  all["sample"]["type"] = all["search"]["type"] = {"object", "integer", "string"};
  all["search"]["anyOf"] = Json::parse(R"([{"required": ["points"]}, {"required": ["time"]}])");
  all["fill"]["oneOf"] = Json::parse(
      R"([{"required": ["from", "to"]}, {"required": ["deviation"]}, {"required": ["function"]}])");
  all["kernels"]["properties"]["binary"] = {
      {"type", "string"}, {"description", "a cubin that has the kernels, in place of the source"}};
  all["kernels"]["properties"]["launches"] = {
      {"type", "array"}, {"minItems", 1}, {"items", reference("launch")}};
  for (const char* kind : {"kernels", "function"})
    all[kind]["properties"].update({{"any_order", reference("words")}, {"tuning", reference("parameters")}});
  all["variant"] = {{"if", {{"required", Json::array({"function"})}}},
                    {"then", reference("function")},
                    {"else", reference("kernels")}};
  return all;
}

Json schema_of(const Setting& setting) {
  if (setting.type == Setting::Type::time_kind)
    return {{"enum", time_kind_names}, {"description", setting.help}, {"default", setting.text({})}};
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
  if (axis.column == flags_column)
    return {{"type", {"string", "array", "null"}}, {"items", {{"type", "string"}}}};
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
  Json schema = mapping_of(sweep_keys);
  schema["patternProperties"]["^x-"]["description"] = "a place for anchors";
  Json definitions = shared_definitions();
  for (const Setting& setting : setting_table)
    schema["properties"]["measure"]["properties"][setting.name] = schema_of(setting);
  for (const Descriptor& plugin : plugins) {
    schema["properties"]["plugin"]["anyOf"].push_back(
        {{"const", plugin.name}, {"description", plugin.description}});
    definitions["axes_of_" + plugin.name] = axes_of(plugin);
    schema["allOf"].push_back(rule_for(plugin.name));
  }
  const Json sweep = schema;
  schema.update(Json{{"$schema", "http://json-schema.org/draft-07/schema#"},
                     {"title", "warpsweep sweep file"},
                     {"definitions", definitions}});
  schema["properties"]["sweeps"] = {{"type", "array"},
                                    {"minItems", 1},
                                    {"items", sweep},
                                    {"description", "sweeps; the keys beside this are their defaults"}};
  return schema.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace warpsweep
