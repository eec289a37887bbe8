#pragma once

#include "declared/module.hpp"
#include "model/messages.hpp"
#include "sweep/sweep.hpp"

namespace warpsweep {

// The source lacks a kernel or a variable that the declaration names.
struct UnknownName {
  std::string name, message;
};

// No plugin has the name that was typed. `more` ends the message.
struct UnknownPlugin : InputError {
  UnknownPlugin(const Strings& known, std::string_view typed, std::string_view more = "")
      : InputError("unknown plugin {}; {}{}", quote(typed), suggest(known, typed), more),
        meant(nearest_name(known, typed).value_or("")) {}

  std::string meant;  // As in a Mistake.
};

struct VariantSyntax;

// What planning asks of plugins. Each method may throw an InputError.
class Plugins : Immovable {
 public:
  virtual ~Plugins() = default;

  // How each kind of variant is declared. The first is that of a variant which no other claims.
  virtual std::vector<const VariantSyntax*> syntaxes() const = 0;
  // The file that a name or a path means. A relative path starts from `folder`. It may throw UnknownPlugin.
  virtual std::filesystem::path find(const std::string& typed, const std::filesystem::path& folder) = 0;
  virtual int multiprocessors() = 0;  // Those of the GPU, or zero without one.
  virtual Descriptor describe(const PluginSource& source) = 0;
  // Throws if the source cannot have these further flags.
  virtual void require_flags(const PluginSource& source, const std::string& flags) = 0;
  virtual bool mentions(const PluginSource& source, const std::string& macro) = 0;
  // Whether one of these values of a macro gives a buffer of a .cu plugin another type.
  virtual bool changes_types(const PluginSource& source, const std::string& macro, const Strings& values) = 0;
  // Compiles a declared variant as it is by default, and gives the module of each launch. This may also throw
  // UnknownName.
  virtual std::vector<Module> modules_of(const PluginSource& source, const DeclaredVariant& variant) = 0;
  virtual Misuses misuses(const PluginSource& source) = 0;  // Of its Python functions.
  virtual std::vector<Resolution> resolve(const Sweep& sweep, std::vector<Values> problems) = 0;
  // The worker that runs the plugins also knows the hardware's metrics.
  virtual void require_metric(const std::string& name) = 0;
};

// Runs a question to the plugins, and puts its error at `where`.
auto ask(const Location& where, const auto& question) {
  try {
    return question();
  } catch (const UnknownPlugin& unknown) {
    throw Mistake{where, unknown.what(), unknown.meant};
  } catch (const InputError& error) {
    refuse(where, "{}", error.what());
  }
}

}  // namespace warpsweep
