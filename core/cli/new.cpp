#include <boost/algorithm/string/replace.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "sweep/schema.hpp"
#include "sweep/starter.hpp"
#include "system/host.hpp"
#include "system/shell.hpp"

namespace warpsweep {

namespace {

// The schema lies beside the sweep file, so an editor still finds it after the folder has moved.
void write_sweep_file(const fs::path& file, const std::string& text) {
  const std::string schema = "sweep.schema.json";
  replace_file(file.parent_path() / schema, sweep_schema({}));
  replace_file(file, fmt::format("# yaml-language-server: $schema={}\n{}", schema, text));
}

void write_plugin(const fs::path& folder, const std::string& name) {
  const auto renamed = [&](const std::string& text) {
    return boost::replace_all_copy(text, "my_plugin", name);
  };
  make_folders(folder);
  for (const fs::directory_entry& file :
       fs::directory_iterator(installation() / "share/warpsweep/template")) {
    const fs::path copy = folder / renamed(file.path().filename());
    const std::string text = renamed(read_file(file));
    if (is_sweep_file(copy)) {
      write_sweep_file(copy, text);
    } else {
      replace_file(copy, text);
    }
  }
  say("wrote {}/{}.cu; try `warpsweep run {} --device auto`", folder.string(), name,
      shell_word(folder / (name + ".yaml")));
}

void write_declaration(const fs::path& folder, const std::string& name, const fs::path& source,
                       const std::optional<std::string>& kernel) {
  const std::string text = with_own_headers(source);
  if (find_kernels(text).empty())
    throw InputError(
        "neither {} nor a header that it names in quotes defines a __global__ function; name the file that "
        "has the kernel's body",
        source.string());
  const std::string draft = starter_sweep(
      name, source.is_absolute() ? source : fs::proximate(source, fs::absolute(folder)), text, kernel);
  make_folders(folder);
  const fs::path file = folder / (name + ".yaml");
  write_sweep_file(file, draft);
  say("wrote {}; {}try `warpsweep run {}`", file.string(),
      has_text(draft, draft_blank) ? fmt::format("replace each {} in it, and then ", draft_blank) : "",
      shell_word(file));
}

}  // namespace

ExitStatus new_command(const Strings& words) {
  std::optional<std::string> source, kernel;
  Options options(
      "warpsweep new NAME [--from KERNEL.cu [--kernel NAME]]",
      "Writes NAME/NAME.cu, NAME/NAME.yaml and NAME/CMakeLists.txt: a working plugin to start from.\n"
      "Editors check the sweep file by NAME/sweep.schema.json, which it writes too.");
  options.value("from", "KERNEL.cu", source,
                "write no plugin, but a sweep file that declares the kernels of this source");
  options.value("kernel", "NAME", kernel,
                "with --from, declare this kernel and those that take the same arguments");
  const Strings names = options.parse(words, 1, 1);
  if (kernel && !source) throw InputError("--kernel needs --from, which names the kernel's source");

  const fs::path folder = names[0];
  const std::string name = folder.filename();
  if (!is_identifier(name))
    throw InputError("{} is not a valid name for a plugin: use letters, digits and _", quote(name));
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw InputError("{} exists already, and is left alone", folder.string());
  if (source) {
    write_declaration(folder, name, *source, kernel);
  } else {
    write_plugin(folder, name);
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
