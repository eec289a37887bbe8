#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

std::string renamed(std::string text, const std::string& name) {
  constexpr std::string_view placeholder = "my_plugin";
  for (std::size_t at = text.find(placeholder); at != std::string::npos;
       at = text.find(placeholder, at + name.size())) {
    text.replace(at, placeholder.size(), name);
  }
  return text;
}

}  // namespace

ExitStatus new_command(const Names& words) {
  Options options(
      "new NAME",
      "Writes NAME/NAME.cu, NAME/NAME.yaml and NAME/CMakeLists.txt: a working plugin to start from.");
  const auto names = options.parse(words, 1, 1);
  if (!names) return ExitStatus::fine;

  const fs::path folder = names->front();
  const std::string name = folder.filename();
  if (!is_identifier(name))
    throw InputError("{} is no name for a plugin: use letters, digits and _", quote(name));
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError("{} exists already, and is left alone", folder.string());
  }
  make_folders(folder);
  for (const fs::directory_entry& file :
       fs::directory_iterator(installation() / "share/warpsweep/template")) {
    replace_file(folder / renamed(file.path().filename(), name), renamed(read_file(file), name));
  }
  say(fmt::format("wrote {0}/{1}.cu; try it with: warpsweep run {0}/{1}.yaml --device auto", folder.string(),
                  name));
  return ExitStatus::fine;
}

}  // namespace warpsweep
