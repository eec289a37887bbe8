// Checks a declaration that has been read against its source and its compiled code.
#include "declared/launches.hpp"
#include "declared/pointers.hpp"
#include "sweep/declaration.hpp"

namespace warpsweep {
namespace {

// The place of the kernel or the symbol that the compiler did not find.
Location place_of(const UnknownName& unknown, std::size_t variant, const DeclarationDraft& draft,
                  Scope& scope) {
  const std::vector<DeclaredLaunch>& launches = draft.declaration.variants[variant].launches;
  for (const DeclaredBuffer& buffer : draft.declaration.buffers) {
    if (buffer.symbol == unknown.name) return draft.buffer_nodes.at(buffer.name)->where;
  }
  for (std::size_t other = 0; other < draft.launch_nodes.size(); ++other) {  // Variants may share a build.
    const std::vector<DeclaredLaunch>& theirs = draft.declaration.variants[other].launches;
    if (const auto same =
            std::ranges::find(theirs, unknown.name, [](const auto& each) { return each.kernel.text; });
        same != theirs.end())
      return draft.launch_nodes[other].at(static_cast<std::size_t>(same - theirs.begin())).kernel;
  }
  const auto found = std::ranges::find(launches, unknown.name,
                                       [&](const DeclaredLaunch& launch) { return scope.kernel_of(launch); });
  return draft.launch_nodes[variant]
      .at(static_cast<std::size_t>(found - launches.begin()) % launches.size())
      .kernel;
}

// An output that is passed only as const is never written, unless a kernel casts the const away.
void warn_of_read_only_outputs(const DeclaredVariant& variant, const std::map<std::string, bool>& is_writable,
                               const Location& where, const DeclarationDraft& draft) {
  for (const auto& [name, writable] : is_writable) {
    const Buffer* buffer = find_named(draft.declaration.plugin.buffers, name);
    if (writable || buffer == nullptr || buffer->role != Role::output) continue;
    add_missing(
        draft.context.warnings,
        {fmt::format("{}: variant {} passes the output {} only to pointers to const; check the order of "
                     "its arguments",
                     where.text(), variant.name, name)});
  }
}

// A pointer or a tensor map that is wrong with the defaults is a mistake, and not a limit of one point.
// A formula that has no value there may have one at the points of the sweep. Returns a warning of that.
std::string check_defaults(const DeclaredLaunch& launch, const Module& module, Scope scope) {
  try {
    scope.enter(launch);
    check_pointers(launch, scope);
    launch_of(launch, module, scope);
    return "";
  } catch (const PointEnded& limit) {
    return fmt::format("with the defaults, {}", limit.message);
  } catch (const NotKnownHere&) {
    return "";
  } catch (const InputError& error) {
    return fmt::format("with the defaults, {}", error.what());
  }
}

}  // namespace

void check_macros(const Strings& axes, const DeclarationDraft& draft) {
  const PluginSource& source = draft.source;
  const ReadContext& context = draft.context;
  for (const auto& [variant, use] : draft.define_axes) {
    if (!contains(axes, use.name)) {
      context.mistakes.add(use.where, "{} is not an axis of this sweep", quote(use.name));
    } else if (variant == draft.declaration.reference) {
      context.mistakes.add(use.where,
                           "the reference runs without the define axes; make {0} a "
                           "`tuning` parameter, and add `defines: {{{0}: {0}}}`",
                           define_prefix.remove_from(use.name));
    }
  }
  for (const auto& [name, where] : draft.macros) {
    if (contains(axes, define_prefix.add_to(name)))
      context.mistakes.add(where, "{0} is set here and by the axis define.{0}; keep one", name);
    if (!ask(where, [&, &macro = name] { return context.plugins.mentions(source, macro); }))
      add_missing(context.warnings,
                  {fmt::format("{}: {} never mentions {}", where.text(),
                               source.defined_code()->file.filename().string(), quote(name))});
  }
}

void check_pointer_lists(const DeclarationDraft& draft) {
  Scope scope(draft.declaration, default_problem(draft.declaration.plugin), draft.source.folder);
  for (const DeclaredBuffer& buffer : draft.declaration.buffers) {
    draft.context.mistakes.attempt(
        [&] { ask(draft.buffer_nodes.at(buffer.name)->where, [&] { stored_pointers(buffer, scope); }); });
  }
}

void check_signatures(std::size_t index, const DeclarationDraft& draft) {
  const PluginSource& source = draft.source;
  const Descriptor& plugin = draft.declaration.plugin;
  const DeclaredVariant& variant = draft.declaration.variants[index];
  const std::vector<DeclarationDraft::LaunchNodes>& nodes = draft.launch_nodes[index];
  Scope scope(draft.declaration, default_configuration(plugin, variant.name, default_problem(plugin)),
              source.folder, draft.context.plugins.multiprocessors());
  std::vector<Module> modules;
  try {
    modules = ask(nodes[0].kernel, [&] { return draft.context.plugins.modules_of(source, variant); });
  } catch (const UnknownName& unknown) {
    refuse(place_of(unknown, index, draft, scope), "{}", unknown.message);
  }
  for (const DeclaredBuffer& buffer : draft.declaration.buffers) {
    const Location& where = draft.buffer_nodes.at(buffer.name)->where;
    try {
      if (!buffer.symbol.empty()) ask(where, [&] { match_symbol(buffer, modules[0], scope); });
    } catch (const ArgumentError& error) {
      draft.context.mistakes.add({where, error.message});
    }
  }
  const auto warn = [&](const Location& where, std::string_view text) {
    if (!text.empty()) add_missing(draft.context.warnings, {fmt::format("{}: {}", where.text(), text)});
  };
  std::map<std::string, bool> is_writable;
  for (std::size_t i = 0; i < modules.size(); ++i) {
    const DeclaredLaunch& launch = variant.launches[i];
    try {
      ask(nodes[i].arguments, [&] {
        const Module::Kernel& kernel = *find_named(modules[i].kernels, scope.kernel_of(launch));
        match_arguments(launch, kernel, scope);
        warn(nodes[i].kernel, check_defaults(launch, modules[i], scope));
        for (const DeclaredValue& value : launch.values) {
          if (const PointerTo* pointer = pointer_in(value))
            is_writable[pointer->buffer] |= !std::holds_alternative<PointerTo>(value.given) ||
                                            !CppType(kernel.part(value)->type).points_to_const;
        }
        if (kernel.may_sync_grid && !launch.is_cooperative) warn(nodes[i].kernel, advice_on_grid_sync);
      });
    } catch (const ArgumentError& error) {
      draft.context.mistakes.add(
          {error.value ? nodes[i].values[*error.value] : nodes[i].arguments, error.message});
    }
  }
  warn_of_read_only_outputs(variant, is_writable, nodes[0].arguments, draft);
}

}  // namespace warpsweep
